FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json tsconfig.json ./
COPY scripts/bundle.mjs scripts/
COPY src src
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
ENV NODE_ENV=production COUNTERSIGN_HOST=0.0.0.0 COUNTERSIGN_DATA_DIR=/data
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY package.json /app/
COPY console /app/console
COPY deploy /app/deploy
COPY examples /app/examples
RUN chmod +x /app/dist/cli/bin.cjs \
  && ln -s /app/dist/cli/bin.cjs /usr/local/bin/countersign \
  && install -d -o node -g node -m 700 /data
# countersign.yaml is read from here, if one is mounted.
WORKDIR /etc/countersign
USER node
VOLUME /data
EXPOSE 8471
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.COUNTERSIGN_PORT || 8471}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["countersign"]
# A pairing code makes its reader an owner, and whatever is printed here is logged.
CMD ["serve", "--no-pairing"]
