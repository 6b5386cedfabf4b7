import { type ChainFault, type ChainHead, verifyChain } from '../../store/audit-chain.ts';
import { readStore, type StoreLocation } from '../../store/index.ts';
import { print } from '../output.ts';

const EXIT_BROKEN = 1;

const FAULTS: Record<ChainFault, string> = {
  altered: 'has been altered',
  missing: 'is missing',
  added: 'was not written by countersign',
  rewritten: 'differs from the head that was kept: it, or a row before it, has been altered and the chain rebuilt',
  unrecorded: 'and those before it were deleted, and no later row records that',
};

/** Names the first row at fault, or prints the head. Resolves to the exit code. */
export async function printVerification(location: StoreLocation, kept?: ChainHead): Promise<number> {
  const result = await readStore(location, (reader) => verifyChain(reader, kept));
  if (!result.ok) {
    print(`The audit is broken: row ${result.seq} ${FAULTS[result.fault]}.`);
    return EXIT_BROKEN;
  }
  const { head, checkpoint } = result;
  if (checkpoint) {
    const when = new Date(checkpoint.at).toJSON();
    print(
      `The \`keep\` limit deleted the rows up to ${checkpoint.seq}, last at ${when}. The check starts at that checkpoint.`,
    );
  }
  // Not a success: deleting the rows that a head vouches for is also how a rebuilt chain would be hidden.
  const isTooOld = kept && checkpoint && kept.seq < checkpoint.seq;
  if (isTooOld) {
    const fix = 'Check more often than `keep` deletes, or set `keepAudit`.';
    print(
      `The head that was kept is of row ${kept.seq}, before the checkpoint, so it can no longer be checked. ${fix}`,
    );
  }
  const advice = 'Keep this head elsewhere, and give it to a later check with --head:';
  const { seq, hash } = head;
  print(seq === 0 ? 'The audit is empty.' : `The audit is intact up to row ${seq}. ${advice}\n${seq}:${hash}`);
  return isTooOld ? EXIT_BROKEN : 0;
}
