import type { Work } from '../context.ts';
import { BACKUP, LINEAGE, type Tx } from '../model/store-port.ts';
import { revokeUnfinished } from '../operations/restore.ts';

/** Finds out that the store may have gone back in time, before any step can use an approval a second time. */
export class Recovery {
  /** Of the database that this process has checked. */
  #lineage?: string;
  #losses = 0;
  #lossesMended = -1;
  /** What is approved later in the same batch is new. */
  #recoveredIn?: Tx;

  /** Whether the store lacks commits, or may, and nothing has been done about it yet. */
  get isOutstanding(): boolean {
    return this.#lossesMended < this.#losses;
  }

  noteLoss(): void {
    this.#losses++;
  }

  isDue({ tx }: Work): boolean {
    return (this.isOutstanding || tx.lineage !== this.#lineage) && tx !== this.#recoveredIn;
  }

  async recover(work: Work): Promise<void> {
    const { context, tx } = work;
    const { lineage } = tx;
    const losses = this.#losses;
    const cause = await this.#cause(work);
    const approvalIds = cause ? await revokeUnfinished(work) : [];
    this.#recoveredIn = tx;
    tx.afterCommit(() => {
      this.#lineage = lineage;
      this.#lossesMended = losses;
      if (approvalIds.length === 0) return;
      context.log.warn({ approvalIds }, `${cause}. Its unfinished approvals are revoked, as their calls may have run`);
    });
  }

  /** Takes the signs away, so that the next process does not revoke what has been approved since. */
  async #cause({ tx }: Work): Promise<string | undefined> {
    const isBackup = await tx.document(BACKUP, '');
    const [recorded] = await tx.documents(LINEAGE);
    if (isBackup) tx.remove(BACKUP, '');
    if (tx.lineage !== undefined && tx.lineage !== recorded) tx.put(LINEAGE, '', tx.lineage);
    if (isBackup) return 'This store is a backup';
    if (recorded !== undefined && tx.lineage !== recorded) return 'The database has been restored, or has failed over';
    return this.#losses > Math.max(0, this.#lossesMended) ? 'The store has lost commits' : undefined;
  }
}
