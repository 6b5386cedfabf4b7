import type { Block, Button, Message } from '../../chat-surface/message.ts';
import type { Views } from '../../chat-surface/views/types.ts';
import type { Engine } from '../../core/engine.ts';
import type { Grant } from '../../core/model/approval.ts';
import { toApproval } from '../../core/model/approval.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isPending } from '../../core/model/record.ts';
import type { Seat } from '../../core/model/seats.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';

/** A page has room for any message, and draws text as it is. */
const ROOMY = { fits: () => true, alters: () => false };
/** In a list, a longer file is left for the page to fetch, which it must do before it offers to approve. */
const LONGEST_LISTED_FILE = 20_000;

/** What the page draws. All its foreign text is sanitised, and in `literal` spans, `code` blocks and files. */
export interface Item {
  id: string;
  tone?: Message['tone'];
  blocks: Block[];
  buttons?: Button[];
  contentHash?: string;
  /** It has no card yet, so only `answer-all` can answer it. */
  queued?: boolean;
  /** How many other requests are open in its queue. `review` lists them. */
  behind?: number;
  /** What the visitor may edit. A value that sanitising would change is left out, and is typed afresh. */
  editable?: { argument: string; value?: string }[];
  files?: { name: string; chars: number; content?: string }[];
}

export interface Drawing {
  engine: Engine;
  views: Views;
  seat: Seat;
}

/** The chat's own card, with buttons only for someone whose answer would count. */
export function cardItem({ engine, views, seat }: Drawing, record: ApprovalRecord, size: 'listed' | 'whole'): Item {
  const approval = toApproval(record);
  const options = { format: ROOMY, platform: 'console', dataOf: String, mention: [], ping: false };
  const { message, files } = views.card(approval, options);
  const queued = isPending(record) && approval.pushedAt === undefined;
  const mayAnswer = isPending(record) && !queued && engine.isAudience(record, seat);
  const editable = Object.entries(approval.editable ?? {}).map(([argument, value]) => ({
    argument,
    value: sanitizeForCard(value) === value ? value : undefined,
  }));
  return {
    id: record.id,
    tone: message.tone,
    blocks: message.blocks,
    buttons: mayAnswer ? message.buttons.flat() : [],
    queued: queued || undefined,
    behind: isPending(record) ? approval.behind : undefined,
    editable: mayAnswer && editable.length > 0 ? editable : undefined,
    contentHash: approval.contentHash,
    files: files.map(({ name, content }) => ({
      name,
      chars: content.length,
      content: size === 'whole' || content.length <= LONGEST_LISTED_FILE ? content : undefined,
    })),
  };
}

/** The entry of a list of one, without what introduces the list. */
function entryOf(blocks: Block[]): Block[] {
  return blocks.slice(blocks.findIndex((block) => block.kind === 'line'));
}

export function historyItem({ views }: Drawing, record: ApprovalRecord): Item {
  return { id: record.id, blocks: entryOf(views.history([toApproval(record)], ROOMY).blocks) };
}

export function grantItem({ views }: Drawing, grant: Grant): Item {
  const blocks = entryOf(views.grants([grant], 0, ROOMY).blocks);
  // In chat a number ties each grant to its button. Here the button stands beside it.
  const unnumbered = blocks.map((block) =>
    block.kind === 'line'
      ? { ...block, spans: block.spans.filter((span) => span.kind !== 'text' || span.text !== '(1)') }
      : block,
  );
  return { id: grant.id, blocks: unnumbered };
}
