import { judgeBuild, judgeTaskByName } from '../builds.ts';
import type { Command } from '../command.ts';
import type { Table } from '../table.ts';
import { ADDS_PACKAGE, interpreter, LOOKS, unknownUnless } from './common.ts';

/** Goals that only build or report, whatever their names suggest. Maven's `install` fills a cache. */
const BUILDS =
  /^(install|site|(dependency|help):(tree|list|analyze|resolve|effective-pom|evaluate)|jacoco:report|(.*:)?(tasks|projects|dependencies|dependencyInsight|help))$/;

function goals(command: Command): void {
  command.named(...command.operands);
  for (const goal of command.operands.length > 0 ? command.operands : ['build']) {
    // Gradle puts the project before the task.
    const task = command.program.startsWith('gradle') ? goal.slice(goal.lastIndexOf(':') + 1) : goal;
    // A plugin by its coordinates is fetched and run, and sbt evaluates a sentence.
    if (/^\w+\.[\w.]+:|^(eval|set)\s|;/.test(goal)) command.does('code');
    else if (BUILDS.test(goal) && (goal !== 'install' || command.program.startsWith('mvn'))) judgeBuild(command);
    else judgeTaskByName(command, command.program === 'sbt' ? (task.split(' ')[0] ?? '') : task);
  }
}

export const JVM_AND_DOTNET: Table = {
  'mvn|mvnw': {
    wordOptions: true,
    options: { text: '-pl --projects -P -T -rf', loads: '-f --file -s --settings' },
    judge: goals,
  },
  'gradle|gradlew': {
    options: {
      text: '--tests -x --exclude-task --configuration --dependency --console -D -P',
      folder: '-p --project-dir',
      loads: '-I --init-script -b -c',
      publish: '--scan',
    },
    judge: goals,
  },
  'sbt|ant|lein|mill': { judge: goals },
  java: { ...interpreter('--eval', { text: '-cp -classpath --class-path' }), wordOptions: true },
  'kotlin|scala|groovy|clojure|clj|jshell': interpreter('-e'),
  'javac|kotlinc|scalac|ktlint|detekt|scalafmt|checkstyle|google-java-format': 'build',
  'javap|jps': LOOKS,

  dotnet: { judge: unknownUnless('--info --list-sdks --list-runtimes') },
  'dotnet build|test|restore|format|clean|pack|csharpier': {
    does: 'build',
    options: { text: '--filter' },
    judge: (command) =>
      command.words.some((word) => /BuildEvent|^[-/]t(arget)?:/i.test(word)) &&
      command.findings.surprise('code', 'option', '-p'),
  },
  'dotnet list': LOOKS,
  'dotnet sln|tool list': LOOKS,
  'dotnet tool restore': 'build',
  'dotnet add|remove|tool|workload|package': ADDS_PACKAGE,
  'dotnet publish': 'publish',
  'dotnet nuget push|delete': 'publish',
  'nuget push|delete': 'publish',
  'dotnet user-secrets': 'secret',
  'dotnet ef migrations remove': 'destroy',
  'dotnet ef database drop|update': 'destroy',
};
