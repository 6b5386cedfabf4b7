// What an approval would let happen that the call's text does not show.

import type { Approval } from '../../core/model/approval.ts';
import { findFalseLetter, findFalseSyntax, type LookAlike, withoutHereDocuments } from '../../text/look-alikes.ts';
import { spellOut } from '../../text/sanitize.ts';
import type { Block } from '../message.ts';
import { glimpse } from './reveal.ts';
import { line, literal } from './spans.ts';
import type { Words } from './words.ts';

const SHELL = String.raw`(?:\S*/)?(?:(?:ba|da|z|k|fi)?sh|pwsh|i?python[\d.]*|node|irb|deno|bun repl|php -a|lua|ghci)`;
const QUIET_FLAGS = '(?: +(?:-[ilquEI]+|--(?:login|norc|noprofile|interactive)))*';
/** With nothing to run, these wait for input. */
const AWAITS_INPUT = new RegExp(
  `^(?:(?:sudo|exec|env|uv run|(?:docker|podman|kubectl)(?: compose)? (?:exec|run)(?: +\\S+){1,8}?) +)?(?:${[
    SHELL + QUIET_FLAGS,
    String.raw`ssh(?: +-[bcDFiJLlopR] +\S+| +-[AaCqtTvXx46]+)* +[^\s-]\S*(?: +${SHELL})?`,
    '(?:psql|mysql|mariadb|mongosh)(?!.* (?:-[a-zA-Z]*[cefl]|--(?:command|file|execute|eval|list|version|help)))(?: .*)?',
    String.raw`sqlite3(?: +[^\s-]\S*)?|redis-cli(?: +-\w +\S+)*|su(?: +-)?(?: +\w+)?|sudo +-[is]`,
  ].join('|')})$`,
);
const QUOTED = /'[^']*'|"[^"]*"/g;
const LONGEST_BARE_COMMAND = 200;
/** A longer line is mostly in the file, and searching it would hold up everything else. */
const LONGEST_SEARCHED = 262_144;

/** A program of the line that is given no input, and so would take whatever the agent types into it later. */
function awaitsInput(command: string): boolean {
  if (command.length > LONGEST_SEARCHED) return false;
  return withoutHereDocuments(command)
    .replace(QUOTED, 'x')
    .split(/&&|\|\||[;\n]/)
    .some((part) => part.length <= LONGEST_BARE_COMMAND && !/[|<]/.test(part) && AWAITS_INPUT.test(part.trim()));
}

/** The argument by which an agent asks to leave its sandbox, if this call has it. */
export function sandboxSwitchOf({ facts: { params } }: Approval): string | undefined {
  if (params.dangerouslyDisableSandbox === true) return 'dangerouslyDisableSandbox';
  return params.sandbox_permissions === 'require_escalated' ? 'sandbox_permissions' : undefined;
}

function lookAlikeLine({ character, passesFor, word }: LookAlike, { around }: Words): Block {
  const spelled = literal(glimpse(word, 24).replace(character, spellOut(character)));
  const values = { word: [spelled], character: [literal(character)], plain: [literal(passesFor)] };
  return line('⚠️ ', around('remark.look-alike', values));
}

/** `texts` is all the foreign text of the card. */
export function warningsOf(approval: Approval, texts: string, words: Words): Block[] {
  const { command } = approval.facts;
  const lookAlike = (command !== undefined && findFalseSyntax(command)) || findFalseLetter(texts);
  const leaves = sandboxSwitchOf(approval) !== undefined;
  return [
    lookAlike && lookAlikeLine(lookAlike, words),
    leaves && line('⚠️ ', words.say('remark.unsandboxed')),
    !leaves && approval.display?.mayLeaveSandbox && line('⚠️ ', words.say('remark.may-leave-sandbox')),
    command !== undefined &&
      !approval.preview?.some(({ kind }) => kind === 'no-input') &&
      awaitsInput(command) &&
      line('⚠️ ', words.say('remark.later-input')),
  ].filter((block) => !!block);
}
