import { readFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { sha256 } from '../base/canonical.ts';
import { type Clock, systemClock } from '../base/clock.ts';
import { attempt } from '../base/errors.ts';

/** The system's clock, with the machine's uptime. */
export function machineClock(): Clock {
  // Linux names each boot. Containers share that name, and may still count their own uptimes.
  const bootId = attempt(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'));
  const boot = sha256(`${bootId} ${hostname()}`);
  return { ...systemClock, uptime: () => ({ boot, ms: uptime() * 1000 }) };
}
