import { json } from 'node:stream/consumers';
import { serve } from '../../support/loopback.ts';

export interface ToolCall {
  tool: string;
  input: object;
}

/** What the model does when it is next asked: say something, call tools, or refuse the request. */
export type Step = string | ToolCall | ToolCall[] | { refuse: string } | ((request: string) => ToolCall);

type Turn = string | (ToolCall & { id: string })[];

const USAGE = { input_tokens: 1, output_tokens: 1 };

function messagesApi(turn: Turn, id: string) {
  const blocks =
    typeof turn === 'string'
      ? [
          [
            { type: 'text', text: '' },
            { type: 'text_delta', text: turn },
          ],
        ]
      : turn.map(({ id, tool, input }) => [
          { type: 'tool_use', id, name: tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]);
  return [
    {
      type: 'message_start',
      message: { id, type: 'message', role: 'assistant', model: 'm', content: [], usage: USAGE },
    },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: typeof turn === 'string' ? 'end_turn' : 'tool_use' }, usage: USAGE },
    { type: 'message_stop' },
  ];
}

function responsesApi(turn: Turn, id: string) {
  const items =
    typeof turn === 'string'
      ? [{ type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: turn }] }]
      : turn.map(({ id, tool, input }) => ({
          type: 'function_call',
          call_id: id,
          name: tool,
          arguments: JSON.stringify(input),
        }));
  return [
    { type: 'response.created', response: { id } },
    ...items.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: { id, usage: { ...USAGE, total_tokens: 2 } } },
  ];
}

function geminiApi(turn: Turn) {
  const parts =
    typeof turn === 'string'
      ? [{ text: turn }]
      : turn.map(({ tool, input }) => ({ functionCall: { name: tool, args: input } }));
  return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }];
}

const APIS = [
  [/\/messages$/, messagesApi],
  [/\/responses$/, responsesApi],
  [/:streamGenerateContent$/, geminiApi],
] as const;

/** A model on loopback that follows a script, in the wire format of whichever agent asks. */
export async function startModel(script: Step[]) {
  /** The conversation so far, as JSON, at each step. */
  const heard: string[] = [];
  const { url } = await serve(async (request, response) => {
    const api = APIS.find(([path]) => path.test(request.url.split('?')[0]))?.[1];
    const body = api && (await json(request).catch(() => undefined));
    if (!body) return void response.writeHead(404).end();
    // A request without tools is on the side, such as for a title.
    const isMain = body.tools?.length > 0;
    const next = isMain ? (script[heard.length] ?? 'The script has ended.') : 'Aside.';
    const step = typeof next === 'function' ? next(JSON.stringify(body)) : next;
    if (isMain) heard.push(JSON.stringify(body.messages ?? body.input ?? body.contents));
    if (step.refuse) {
      const error = { type: 'invalid_request_error', message: step.refuse };
      return void response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify({ error }));
    }
    const id = `step_${heard.length}`;
    const turn = typeof step === 'string' ? step : [step].flat().map((call, at) => ({ ...call, id: `${id}_${at}` }));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of api(turn, id)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  return { url, heard };
}
