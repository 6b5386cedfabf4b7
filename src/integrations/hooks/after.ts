import type { ApprovalPage } from '../../api/types.ts';
import type { Gate } from '../../client/gate.ts';
import { listApprovals } from '../../client/http-gate.ts';
import type { Transport } from '../../client/transport.ts';
import { withdraw } from '../../client/waiting.ts';
import type { Receipts } from './receipts.ts';
import type { HookEvent } from './types.ts';

/** Replaces `handed off` with how the call ended. */
export async function reportResult(
  { use, result }: Extract<HookEvent, { type: 'after' }>,
  gate: Gate,
  receipts: Receipts,
): Promise<void> {
  const receipt = receipts.read(use);
  if (!receipt) return;
  receipts.remove(use);
  if (result) await gate.finish(receipt.approvalId, receipt.claimId, result);
}

/** Withdraws the open cards of a session and its sub-agents, or of one of its turns. */
export async function withdrawCards(
  { sessionId, turnId }: Extract<HookEvent, { type: 'stopped' }>,
  gate: Gate,
  transport: Transport,
): Promise<void> {
  const open: string[] = [];
  let page: ApprovalPage | undefined;
  do {
    page = await listApprovals(transport, { state: 'pending', cursor: page?.nextCursor ?? undefined });
    for (const approval of page.items) {
      const inSession = approval.sessionId === sessionId || approval.sessionId.startsWith(`${sessionId}/`);
      if (inSession && (turnId === undefined || approval.turnId === turnId)) open.push(approval.id);
    }
  } while (page.nextCursor);
  await Promise.all(open.map((id) => withdraw(gate, id)));
}
