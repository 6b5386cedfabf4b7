import { z } from 'zod';
import { MAX_CONSEQUENCES, MAX_PATCH_CHARS } from '../base/limits.ts';
import type { Consequence, Drift } from '../base/preview.ts';

const text = z.string().max(65_536);
const count = z.int().nonnegative();
const flag = z.boolean().optional();
const tally = z.strictObject({ count, names: z.array(text).max(20), atLeast: flag });
const common = z.strictObject({
  early: flag,
  part: count.optional(),
  seal: z.string().max(128).optional(),
  writtenAt: z.number().optional(),
});

export const consequenceSchema = z.discriminatedUnion('kind', [
  common.extend({
    kind: z.enum(['delete', 'overwrite']),
    ...tally.shape,
    bytes: count,
    unrecoverable: count.optional(),
  }),
  common.extend({ kind: z.enum(['uncommitted', 'stashes', 'unmerged']), ...tally.shape }),
  common.extend({
    kind: z.literal('push'),
    remote: text,
    branch: text,
    forced: z.boolean(),
    deletes: flag,
    isDefault: flag,
    tags: tally.optional(),
    sent: tally.optional(),
    dropped: tally.optional(),
  }),
  common.extend({
    kind: z.literal('file'),
    path: text,
    change: z.enum(['created', 'edited', 'replaced', 'deleted', 'renamed']),
    to: text.optional(),
    lines: z.strictObject({ added: count, removed: count }).optional(),
    patch: z.string().max(MAX_PATCH_CHARS).optional(),
    altered: z.array(text).max(20).optional(),
    bytes: z.strictObject({ before: count.optional(), after: count.optional() }).optional(),
  }),
  common.extend({ kind: z.enum(['task', 'script']), name: text, text, more: flag }),
  common.extend({ kind: z.literal('publish'), name: text, version: text, registry: text }),
  common.extend({
    kind: z.enum(['context', 'namespace', 'workspace', 'profile', 'region', 'project', 'account']),
    program: text,
    name: text,
  }),
  common.extend({ kind: z.enum(['line', 'unmeasured']), text }),
  common.extend({ kind: z.literal('no-input') }),
]) satisfies z.ZodType<Consequence>;

export const previewSchema = z.array(consequenceSchema).max(MAX_CONSEQUENCES);

export const driftSchema = z.strictObject({
  kind: z.enum(['file', 'folder', 'task', 'input', 'commits', 'loss', 'destination', 'unmeasured']),
  name: text.optional(),
}) satisfies z.ZodType<Drift>;
