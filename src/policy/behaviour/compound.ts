// Conditions, loops and `[[ … ]]`.

import type { SyntaxNode, TestExpression } from 'unbash';
import { either, leaving, type Outcome, type State, withVariable } from './state.ts';
import { ANYTHING, isNumeric } from './values.ts';
import { judgeVariable } from './variables.ts';
import type { Walk } from './walk.ts';
import type { Expansion } from './words.ts';

type Compound = Extract<SyntaxNode, { type: 'If' | 'For' | 'While' | 'Case' | 'TestCommand' }>;

export function judgeCompound(walk: Walk, node: Compound, state: State, input: string): Outcome {
  switch (node.type) {
    case 'If': {
      walk.open(node, state);
      let [rest, after] = [state, state];
      for (const branch of [node, ...node.elif]) {
        const test = walk.node(branch.clause, rest, input);
        rest = test.any;
        after = either(after, walk.node(branch.then, test.ok, input).any);
      }
      return leaving(either(after, node.else ? walk.node(node.else, rest, input).any : rest));
    }
    case 'For': {
      const { findings, expansion } = keyword(walk, node, state, input);
      const values = node.wordlist?.flatMap((word) => expansion.fields(word)) ?? [ANYTHING];
      for (const value of values) judgeVariable(findings, node.name.value, value, false);
      for (const name of expansion.secrets) findings.add('secret', 'variable', name);
      const round = (from: State, value: string): State =>
        walk.node(node.body, withVariable(from, node.name.value, value), input).any;
      const rounds = values.length > 0 ? [...new Set(values)] : [ANYTHING];
      const start = withVariable(state, node.name.value, ANYTHING);
      return repeat(walk, start, (from) => rounds.reduce((all, value) => either(all, round(from, value)), from));
    }
    case 'While':
      walk.open(node, state);
      return repeat(walk, state, (from) => walk.node(node.body, walk.node(node.clause, from, input).any, input).any);
    case 'Case': {
      const { expansion } = keyword(walk, node, state, input);
      for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) expansion.value(word);
      return repeat(walk, state, (from) =>
        node.items.reduce((all, { body }) => either(all, walk.node(body, from, input).any), from),
      );
    }
    case 'TestCommand': {
      const { findings, expansion } = keyword(walk, node, state, input);
      if (!isInertTest(node.expression, expansion)) findings.giveUp();
      return leaving(state);
    }
  }
}

/** Walks a loop's body until another round could change nothing. Only the last walk's parts count. */
function repeat(walk: Walk, state: State, round: (from: State) => State): Outcome {
  const start = walk.parts.length;
  const next = either(state, round(state));
  if (next === state) return leaving(state);
  walk.parts.length = start;
  return repeat(walk, next, round);
}

function keyword(walk: Walk, node: { pos: number; end: number }, state: State, input: string) {
  const findings = walk.open(node, state);
  return { findings, expansion: walk.expansion(findings, state, input) };
}

/** `[[ … ]]` evaluates both sides of a numeric comparison, and the name after `-v`. */
function isInertTest(test: TestExpression, expansion: Expansion): boolean {
  switch (test.type) {
    case 'TestUnary':
      expansion.value(test.operand);
      return !/^-[vR]$/.test(test.operator);
    case 'TestBinary': {
      const sides = [test.left, test.right].map((word) => expansion.value(word));
      return !/^-(eq|ne|[lg][te])$/.test(test.operator) || sides.every(isNumeric);
    }
    case 'TestLogical':
      return test.operands.map((operand) => isInertTest(operand, expansion)).every(Boolean);
    default:
      return isInertTest(test.type === 'TestNot' ? test.operand : test.expression, expansion);
  }
}
