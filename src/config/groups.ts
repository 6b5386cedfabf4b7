// Groups of people that a platform keeps, such as `telegram:admins`.

import { findPlatform } from '../adapters/platforms.ts';
import { isGroup, parseIdentity } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import { type Fail, quote } from './mistakes.ts';

/** Undefined unless the text is meant as a group, however it is spelt. */
export function readGroup(text: string, fail: Fail): Identity | undefined {
  const who = parseIdentity(text);
  const groups = who && findPlatform(who.platform)?.groups;
  if (!groups) return undefined;
  const [kind = '', ...ids] = who.userId.split('/').map((part) => part.trim());
  const group = { ...who, userId: [kind.toLowerCase(), ...ids].join('/') };
  if (Object.values(groups).some((shape) => shape.test(group.userId))) return group;
  if (!isGroup(group) && ids.length === 0 && !/^admin(istrators)?$/i.test(kind)) return undefined;
  const known = Object.keys(groups).map((example) => `${who.platform}:${example}`);
  return fail(`${quote(text)} is not a group on ${who.platform}; write ${known.join(' or ')}, by id and never by name`);
}
