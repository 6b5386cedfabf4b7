import type { Act } from '../chat-surface/adapter.ts';

/** Who typed a message and where, in the form that a guarded call takes: `await deploy(args, turn)`. */
export interface Turn {
  origin: { kind: 'hand' | 'autonomous'; participants: { platform: string; userId: string; name?: string }[] };
  chat: { platform: string; selfId: string; chatId: string; threadId?: string; name?: string };
}

/** Without a `user` (a bot or an anonymous stand-in wrote the message) no person is behind the turn. */
export function turnOf(
  platform: string,
  selfId: string,
  act: Pick<Act, 'chat'> & Partial<Pick<Act, 'user'>> & { chatName?: string },
): Turn {
  const named = (name: string | undefined): { name?: string } => (name ? { name } : {});
  return {
    origin: act.user
      ? { kind: 'hand', participants: [{ platform, userId: act.user.userId, ...named(act.user.name) }] }
      : { kind: 'autonomous', participants: [] },
    chat: { platform, selfId, ...act.chat, ...named(act.chatName) },
  };
}
