// Go, Rust, C and C++, Swift, Dart, Zig and Haskell.

import { judgeBuild, judgeTaskByName } from '../builds.ts';
import type { Spec, Table } from '../table.ts';
import { nameOfUnknown, runsScript } from '../unknown.ts';
import { TOKEN } from '../values.ts';
import { ADDS_PACKAGE, LOOKS, QUERIES, wrapper } from './common.ts';
import { tasks } from './task-runners.ts';

/** It builds the project's own program and runs it. */
const RUNS_PROGRAM: Spec = {
  does: 'unknown',
  stops: true,
  options: { text: '-p --package --bin --example --features -tags' },
  judge: (command) =>
    command.named(
      ...command.values('-p --package --bin --example'),
      ...nameOfUnknown(['', ...command.operands]).slice(1),
    ),
};

export const COMPILED: Table = {
  go: {
    wordOptions: true,
    options: { folder: '-C', line: '-exec -toolexec', code: '-vettool', loads: '-overlay -modfile' },
  },
  'go build|test|vet|fmt|generate|fix|list': {
    does: 'build',
    options: { text: '-run -bench -skip -tags -f' },
    judge: (command) =>
      command.words.some((word) => /-extld|-toolexec=/.test(word)) &&
      command.findings.surprise('code', 'option', '-ldflags'),
  },
  'go mod|work tidy|download|verify|vendor|graph|why|sync': 'build',
  'go tool cover|vet|nm|objdump': 'build',
  'go clean': { does: 'build', options: { destroy: '-modcache -i' } },
  'go tool golangci-lint|staticcheck|govulncheck|gofumpt|goimports': 'build',
  'templ|gqlgen generate|fmt': 'build',
  'go version|doc|help': LOOKS,
  'go env': {
    ...LOOKS,
    options: { system: '-w -u' },
    judge: ({ shell, operands }) =>
      /^GO(PATH|ROOT|MODCACHE)$/.test(operands.join(' ')) && Object.assign(shell, { prints: `/usr/${TOKEN}` }),
  },
  'go get|install': ADDS_PACKAGE,
  'go mod edit': ADDS_PACKAGE,
  'go run': {
    stops: true,
    options: { text: '-tags' },
    judge: ({ findings, operands }) =>
      operands[0]?.includes('@') ? findings.add('system', 'dependency') : runsScript(findings, ['go', 'run'], operands),
  },
  'gofmt|gofumpt|goimports|golines|golangci-lint|staticcheck|govulncheck|gosec|revive|errcheck|deadcode|gotestsum|ginkgo|mockgen|mockery|swag|gci|gocyclo|ineffassign|stringer|benchstat':
    'build',
  gotestsum: { options: { code: '--raw-command --post-run-command' } },

  cargo: { helps: true, options: { loads: '--manifest-path', code: '--config', folder: '-C', unknown: '-Z' } },
  'cargo build|b|check|c|test|t|bench|clippy|fmt|doc|fix|clean|fetch|nextest|llvm-cov|tarpaulin|audit|deny|machete|udeps|expand|package|generate-lockfile|mutants|semver-checks|sort|shear':
    'build',
  'cargo insta test': 'build',
  'cargo tree|metadata|version|locate-project|pkgid|help|read-manifest|verify-project': LOOKS,
  'cargo search|info|outdated': QUERIES,
  'cargo run|r': RUNS_PROGRAM,
  'cargo xtask|make': tasks({}, '', 'default'),
  'cargo add|remove|rm|install|uninstall|update|upgrade|binstall': ADDS_PACKAGE,
  'cargo publish|yank|owner|release': 'publish',
  'cargo login': 'secret',
  'rustc|rustfmt|rustdoc': {
    does: 'build',
    judge: (command) => command.words.some((word) => word.includes('linker=')) && command.does('code'),
  },
  'wasm-pack|trunk build|test': 'build',

  'cc|c++|gcc|g++|clang|clang++|swiftc|clang-format|clang-tidy|cppcheck|cpplint|gcov|gcovr|lcov|ctest': 'build',
  'cc|c++|gcc|g++|clang|clang++': {
    wordOptions: true,
    options: { text: '-I -L -isystem', code: '-wrapper -fplugin -specs -B -Xclang' },
  },
  ctest: { options: { text: '-R -E', code: '-S --script --build-and-test', publish: '-D -T' } },
  cmake: {
    wordOptions: true,
    options: { code: '-P -E', system: '--install', text: '--target -t -G' },
    judge(command) {
      if (command.words.some((word) => /LAUNCHER|_COMPILER=.*\/|CMAKE_PROJECT_INCLUDE/.test(word)))
        command.does('unknown');
      for (const target of command.values('--target -t'))
        if (/install|deploy|publish|upload/.test(target)) judgeTaskByName(command, target);
      judgeBuild(command);
    },
  },
  ninja: tasks({ folder: '-C', loads: '-f', text: '-j', unknown: '-t' }),
  'meson setup|compile|test': 'build',
  'meson install': 'system',
  'conan|vcpkg install': ADDS_PACKAGE,

  'swift build|test|format': 'build',
  'swift package resolve|describe|show-dependencies|dump-package|clean': 'build',
  'swift package update|add-dependency': ADDS_PACKAGE,
  'swift|dart|zig|stack|cabal run': RUNS_PROGRAM,
  'swiftlint|swiftformat|swift-format|xcodegen|xcbeautify|xcpretty': 'build',
  xcodebuild: {
    does: 'build',
    wordOptions: true,
    options: {
      text: '-scheme -destination -configuration -sdk',
      writes: '-derivedDataPath -resultBundlePath',
      publish: '-exportArchive -allowProvisioningUpdates',
    },
    judge: (command) => command.operands.includes('install') && command.does('system'),
  },
  xcrun: wrapper({ text: '--sdk' }),
  'simctl list': LOOKS,
  'simctl erase|delete': 'destroy',
  'pod install|lint': 'build',
  'pod outdated|search|list|env': QUERIES,
  'tuist generate|build|test': 'build',
  'flutter doctor|devices': { ...LOOKS, options: { system: '--android-licenses' } },
  'adb devices': LOOKS,
  'adb uninstall': 'destroy',
  'pod trunk': 'publish',
  'dart|flutter test|analyze|format|build|compile|fix|clean|gen-l10n': 'build',
  'dart|flutter pub get|deps|outdated': 'build',
  'dart|flutter pub add|remove|upgrade|global': ADDS_PACKAGE,
  'dart|flutter pub publish': 'publish',
  'zig build': tasks({}),
  'zig test|fmt': 'build',
  'stack|cabal|dune|gleam|forge build|test|check|fmt|format': 'build',
  'stack|cabal|gleam upload|publish': 'publish',
};
