import type { ChatMember } from 'grammy/types';
import type { Adapter } from '../../chat-surface/adapter.ts';
import type { Transport } from './transport.ts';

function isPresent(member: ChatMember): boolean {
  return member.status === 'restricted' ? member.is_member : member.status !== 'left' && member.status !== 'kicked';
}

export function memberCheck(transport: Transport): NonNullable<Adapter['isMember']> {
  return async (userId, group, { chatId }) => {
    // A DM has neither admins nor members.
    if (!chatId.startsWith('-')) return false;
    if (group === 'admins') return (await transport.admins(chatId)).some(({ user }) => String(user.id) === userId);
    const member = await transport.member(chatId, userId);
    return member !== undefined && isPresent(member);
  };
}
