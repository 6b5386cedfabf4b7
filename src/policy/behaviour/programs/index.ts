// The programs whose behaviour is known, gathered from this folder's tables.

import { compile } from '../table.ts';
import { CLOUD } from './cloud.ts';
import { COMPILED } from './compiled.ts';
import { CONTAINERS } from './containers.ts';
import { DATABASES } from './databases.ts';
import { FILE_TOOLS } from './file-tools.ts';
import { FORGES } from './forges.ts';
import { GIT } from './git.ts';
import { JAVASCRIPT } from './javascript.ts';
import { JVM_AND_DOTNET } from './jvm-and-dotnet.ts';
import { NETWORK } from './network.ts';
import { PYTHON } from './python.ts';
import { SCRIPTING } from './scripting.ts';
import { SHELL } from './shell.ts';
import { SYSTEM } from './system.ts';
import { TASK_RUNNERS } from './task-runners.ts';
import { TEXT_TOOLS } from './text-tools.ts';

export const PROGRAMS = compile([
  SHELL,
  FILE_TOOLS,
  TEXT_TOOLS,
  SYSTEM,
  NETWORK,
  GIT,
  FORGES,
  CLOUD,
  CONTAINERS,
  DATABASES,
  TASK_RUNNERS,
  JAVASCRIPT,
  PYTHON,
  SCRIPTING,
  COMPILED,
  JVM_AND_DOTNET,
]);
