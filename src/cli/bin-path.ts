import { fileURLToPath } from 'node:url';

/** The built command, as a hook or a service must name it to start this copy of countersign. */
export const BIN = fileURLToPath(new URL('./bin.cjs', import.meta.url));
