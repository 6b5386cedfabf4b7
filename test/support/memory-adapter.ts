import {
  type Account,
  type Act,
  type Adapter,
  type AdapterEvents,
  type Address,
  type Attachment,
  type Button,
  type Destination,
  type Health,
  type MenuEntry,
  type Message,
  type Pace,
  PlatformError,
  type Posted,
} from '../../src/chat-surface/adapter.ts';

/** A message as it stands now. The adapter keeps this object up to date. */
export interface Shown extends Posted {
  where: Destination;
  text: string;
  /** Labels of the live buttons. */
  buttons: string[];
  /** Every button that it ever had. */
  offered: Button[];
  file?: Attachment;
  pinged: string[];
  edits: number;
}

export type Call = 'identify' | 'listen' | 'send' | 'file' | 'edit';

export type MemoryFault =
  | 'passing'
  | 'rate-limit' // with a wait of one second
  | 'unknown-before' // not applied
  | 'unknown-after' // applied, but the answer is lost
  | 'lasting'
  | 'credentials'
  | 'hang' // until `release`, and then it goes through
  | PlatformError;

export interface MemoryTapped {
  reply?: string;
  /** The card says the same, so only a platform with a toast shows the reply. */
  toastOnly?: boolean;
  deferred: boolean;
  /** Present if the tapper was asked for a text. Resolves to the answer, or undefined if it was no note. */
  submitNote?(text: string, userId?: string): Promise<string | undefined>;
}

const MAX_TEXT = 4096;

function textOf({ blocks }: Message): string {
  const lines = blocks.map((block) =>
    block.kind === 'code'
      ? block.text
      : block.spans
          .map((span) =>
            span.kind === 'mention' ? `@${span.userId}` : span.kind === 'time' ? span.fallback : span.text,
          )
          .join(''),
  );
  return lines.join('\n');
}

function errorOf(fault: Exclude<MemoryFault, 'hang'>): PlatformError {
  if (fault instanceof PlatformError) return fault;
  if (fault === 'rate-limit') return new PlatformError('passing', 'Too many calls', { retryAfterMs: 1000 });
  if (fault === 'unknown-before' || fault === 'unknown-after') return new PlatformError('unknown', 'No answer came');
  return new PlatformError(fault, `The platform said no (${fault})`);
}

/** One bot on a platform that lives in memory. It outlives a service, so it can be given to the next one. */
export class MemoryAdapter implements Adapter {
  readonly platform: string;
  readonly attached: boolean;
  selfId: string;
  /** Public messages, in order of arrival. */
  readonly messages: Shown[] = [];
  /** Every call, failed ones included. */
  readonly calls: { call: Call; to?: Destination; key?: string }[] = [];
  menu: MenuEntry[] = [];
  /** Set while the surface listens. */
  events?: AdapterEvents;
  /** No limits, unless a test sets some. */
  pace: (call: 'send' | 'edit', to: Destination) => Pace[] = () => [];
  #faults: { call: Call; fault: MemoryFault; times: number; to?: Destination }[] = [];
  readonly #hanging: (() => void)[] = [];
  readonly #watchers = new Set<() => void>();
  #prompts = 0;

  constructor({ platform = 'telegram', selfId = '9000', attached = false } = {}) {
    this.platform = platform;
    this.selfId = selfId;
    this.attached = attached;
  }

  spell = (command: string) => `/${command}`;
  fits = (message: Message) => textOf(message).length <= MAX_TEXT;
  alters = () => false;
  reach = async () => {};
  diagnose = async () => [];
  health = (): Health => ({ connected: this.events !== undefined });

  identify(): Promise<Account> {
    return this.#call({ call: 'identify' }, () => ({ selfId: this.selfId, name: 'memory_bot' }));
  }

  listen(events: AdapterEvents, { menu }: { menu: MenuEntry[] }) {
    return this.#call({ call: 'listen' }, () => {
      this.events = events;
      this.menu = menu;
    });
  }

  async stop() {
    this.events = undefined;
  }

  send(to: Destination, message: Message, key: string): Promise<Posted> {
    return this.#call({ call: 'send', to, key }, () => {
      const shown = this.#post(to);
      this.#draw(shown, message);
      const spans = message.ping ? message.blocks.flatMap((block) => ('spans' in block ? block.spans : [])) : [];
      shown.pinged = spans.flatMap((span) => (span.kind === 'mention' ? [span.userId] : []));
      return { chatId: shown.chatId, messageId: shown.messageId };
    });
  }

  sendFile(to: Destination, file: Attachment, key: string) {
    return this.#call({ call: 'file', to, key }, () => {
      this.#post(to).file = file;
    });
  }

  edit({ messageId }: Posted, message: Message) {
    const shown = this.messages[Number(messageId)];
    return this.#call({ call: 'edit', to: shown?.where }, () => {
      if (!shown) throw new PlatformError('lasting', 'No such message');
      this.#draw(shown, message);
      shown.edits++;
    });
  }

  /** Makes the next calls of this kind fail: `times` of them (may be Infinity), to one place or to any. */
  failNext(call: Call, fault: MemoryFault, times = 1, to?: Destination) {
    this.#faults.push({ call, fault, times, to });
  }

  /** Ends all faults, and lets the hanging calls go through. */
  heal() {
    this.#faults = [];
    this.release();
  }

  release() {
    for (const resume of this.#hanging.splice(0)) resume();
  }

  /** The messages that are or were cards. */
  get cards(): Shown[] {
    return this.messages.filter(({ offered }) => offered.some(({ label }) => label.endsWith('Deny')));
  }

  /** Resolves with the first truthy result, checked now and after each call. */
  until<T>(check: () => T): Promise<NonNullable<T>> {
    return new Promise((resolve) => {
      const look = () => {
        const result = check();
        if (result && this.#watchers.delete(look)) resolve(result);
      };
      this.#watchers.add(look);
      look();
    });
  }

  /** The chat id of the bot's DM with this person. */
  directChat(userId: string): Address {
    return { chatId: userId };
  }

  /** Taps the button whose label ends with `label`, even one that an edit has removed. */
  async tap(
    userId: string,
    shown: Shown,
    label: string,
    options: { name?: string; in?: Destination; data?: string; vouched?: boolean; onDefer?(): void } = {},
  ): Promise<MemoryTapped> {
    const data = options.data ?? shown.offered.find((button) => button.label.endsWith(label))?.data;
    if (data === undefined) throw new Error(`The message never had a button "${label}":\n${shown.text}`);
    const tapped: MemoryTapped = { deferred: false };
    await this.#listener().tap({
      ...this.#act(userId, options.in ?? shown.where, options.name),
      data,
      vouched: options.vouched,
      message: { chatId: shown.chatId, messageId: shown.messageId },
      async defer() {
        tapped.deferred = true;
        options.onDefer?.();
      },
      answer: async (reply?: string, how?: { toastOnly?: boolean }) => void Object.assign(tapped, { reply }, how),
      promptText: async () => {
        const ref = `prompt-${++this.#prompts}`;
        tapped.submitNote = async (text, writer = userId) => {
          let reply: string | undefined;
          const answer = async (said: string) => {
            reply = said;
          };
          await this.#listener().note({ user: { userId: writer }, ref, text, answer });
          return reply;
        };
        return ref;
      },
    });
    return tapped;
  }

  /** Resolves to the text of the answer. */
  async command(userId: string, where: Destination, name: string, argument = '', onDefer?: () => void) {
    let text = '';
    const reply = async (message: Message) => {
      text = textOf(message);
    };
    const defer = async () => onDefer?.();
    await this.#listener().command({ ...this.#act(userId, where), name, argument, defer, reply });
    return text;
  }

  say(userId: string, where: Destination) {
    return this.#listener().activity(this.#act(userId, where));
  }

  #listener(): AdapterEvents {
    if (!this.events) throw new Error('Nobody listens to this bot');
    return this.events;
  }

  #act(userId: string, where: Destination, name?: string): Act {
    const chat = 'userId' in where ? this.directChat(where.userId) : where;
    return { user: { userId, name }, chat, direct: chat.chatId === userId };
  }

  #post(where: Destination): Shown {
    const { chatId } = 'userId' in where ? this.directChat(where.userId) : where;
    const messageId = String(this.messages.length);
    const shown = { where, chatId, messageId, text: '', buttons: [], offered: [], pinged: [], edits: 0 };
    this.messages.push(shown);
    return shown;
  }

  #draw(shown: Shown, message: Message) {
    shown.text = textOf(message);
    shown.buttons = message.buttons.flat().map((button) => button.label);
    shown.offered.push(...message.buttons.flat());
  }

  async #call<T>(made: MemoryAdapter['calls'][number], apply: () => T): Promise<T> {
    this.calls.push(made);
    const place = JSON.stringify(made.to);
    const planned = this.#faults.find(
      ({ call, times, to }) => call === made.call && times > 0 && (!to || JSON.stringify(to) === place),
    );
    if (planned) planned.times--;
    const fault = planned?.fault;
    try {
      if (fault === 'hang') {
        const released = new Promise<void>((resume) => this.#hanging.push(resume));
        this.#tell();
        await released;
      }
      if (!fault || fault === 'hang') return apply();
      if (fault === 'unknown-after') apply();
      throw errorOf(fault);
    } finally {
      this.#tell();
    }
  }

  #tell() {
    for (const look of [...this.#watchers]) look();
  }
}
