// npm run bench [-- PART [DETAIL…]]
import { cpus, totalmem } from 'node:os';

const PARTS = ['cycles', 'taps', 'doors', 'features', 'scale', 'size', 'history', 'masks', 'stalls'];

const [part, ...details] = process.argv.slice(2);
if (part && !PARTS.includes(part)) {
  console.error(`The parts are ${PARTS.join(', ')}. With none, all run.`);
  process.exit(64);
}
console.log(
  `Node ${process.version}, ${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
for (const name of part ? [part] : PARTS) await (await import(`./${name}.ts`)).run(details);
process.exit();
