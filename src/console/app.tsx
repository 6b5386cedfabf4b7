/*! The bundle holds Preact (MIT, © Jason Miller) and FormatJS's intl-messageformat (BSD-3-Clause, © Oath Inc.). */

import { render } from 'preact';
import { followDaemon } from './connection.ts';
import { listenForKeys } from './keys.ts';
import { Shell } from './shell.tsx';

followDaemon();
listenForKeys();
render(<Shell />, document.getElementById('app') as HTMLElement);
