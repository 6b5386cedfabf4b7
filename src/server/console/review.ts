import { contentHashOf } from '../../core/model/edits.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { cardItem, type Drawing, type Item } from './items.ts';

/** Drawing a card costs as much as its facts are long. */
const MOST_CHARS = 1024 * 1024;

/**
 * The open requests of this one's queue, oldest first, those without a card included. `listed` is what `answer-all`
 * takes. It is present only if the items show whole all that the visitor may answer, and those are several.
 */
export async function reviewOf(drawing: Drawing, record: ApprovalRecord): Promise<object> {
  const { engine, seat } = drawing;
  const batch = await engine.batchOf(record, () => true);
  const items: Item[] = [];
  let chars = 0;
  for (const open of batch) {
    if (chars > MOST_CHARS) break;
    chars += JSON.stringify(open.ask.facts).length;
    items.push(cardItem(drawing, open, 'listed'));
  }
  const isWhole =
    items.length === batch.length &&
    items.every(({ files = [] }) => files.every(({ content }) => content !== undefined));
  const theirs = batch.filter((open) => engine.isAudience(open, seat));
  const listed = theirs.map((open) => ({ approvalId: open.id, contentHash: contentHashOf(open) }));
  return { items, listed: isWhole && listed.length > 1 ? listed : undefined };
}
