import { messageOf } from '../../base/errors.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Act, AdapterEvents, Command, Note, Tap } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import { isOnQuestion, parseButton, parseGrantButton } from '../buttons.ts';
import type { CardItem } from '../outbox/cards.ts';
import { offerMissed } from '../presence.ts';
import { seatsOf } from '../routing.ts';
import type { Shared } from '../shared.ts';
import { sentence } from '../views/lists.ts';
import type { Notice } from '../views/types.ts';
import { StoredBacklog } from './backlog.ts';
import { type Reply, runCommand } from './commands.ts';
import { askForEdit } from './edit-taps.ts';
import { redrawGrantList, tapGrantList } from './grant-list.ts';
import { promptFor, promptOf, takeText } from './prompts.ts';
import { tapOnQuestion } from './questions.ts';
import { answerAll, review } from './review-taps.ts';
import { type Decided, decide } from './taps.ts';

/** Well inside the three seconds that Slack and Discord allow. */
const DEFER_AFTER_MS = 1500;

const SAID_BY_THE_CARD: ReadonlySet<Notice> = new Set([
  'approved',
  'denied',
  'voted',
  'picked',
  'answer-taken',
  'review-follows',
  'batch-approved',
  'batch-denied',
]);

export interface Dispatcher {
  offer(item: CardItem): void;
  scan(): void;
  /** Resolves once the questions that are being sent are stored as sent, or after a moment. */
  questionsSent(): Promise<void>;
}

/** Takes what people do in one bot's chats, and makes sure that each gets its answer in time whatever goes wrong. */
export class Reception implements AdapterEvents {
  readonly backlog: StoredBacklog;
  readonly #shared: Shared;
  readonly #bot: Bot;
  readonly #dispatcher: Dispatcher;
  /** Who is being asked for a text. A quick one can arrive before its prompt is stored. */
  readonly #prompting = new Map<Promise<unknown>, string>();
  /** The seats whose missed cards are being looked for. One search at a time serves all that a person does. */
  readonly #searching = new Set<string>();

  constructor(shared: Shared, bot: Bot, dispatcher: Dispatcher) {
    this.backlog = new StoredBacklog(shared.engine, bot);
    this.#shared = shared;
    this.#bot = bot;
    this.#dispatcher = dispatcher;
  }

  tap = async (tap: Tap): Promise<void> => {
    const { notice, wants, item } = await this.#inTime<Decided>(tap, this.#judge(tap), { notice: 'unavailable' });
    if (item) this.#dispatcher.offer(item);
    // Not awaited: the search for missed cards can be long, and Telegram's next poll waits for this handler.
    if (notice !== 'unavailable') void this.activity(tap);
    if (wants) {
      const prompting = this.#logged('Asking for a text', promptFor(this.#shared, this.#bot, tap, wants));
      this.#prompting.set(prompting, tap.user.userId);
      await prompting;
      this.#prompting.delete(prompting);
      return;
    }
    await this.#logged('Answering a tap', tap.answer(this.#say(notice), { toastOnly: SAID_BY_THE_CARD.has(notice) }));
    const list = parseGrantButton(tap.data);
    if (list && tap.message && notice !== 'owners-only' && notice !== 'unavailable') {
      await this.#logged('Redrawing the grants', redrawGrantList(this.#shared, this.#bot, tap.message, list.start));
    }
  };

  command = async (command: Command): Promise<void> => {
    const running = runCommand(this.#shared, this.#bot, command);
    const { answer, items = [], afterwards } = await this.#inTime<Reply>(command, running, { answer: 'unavailable' });
    await this.#logged(
      'Answering a command',
      command.reply(typeof answer === 'string' ? sentence(this.#say(answer)) : answer),
    );
    for (const item of items) this.#dispatcher.offer(item);
    await this.activity(command);
    if (afterwards) void this.#logged('Finishing a command', afterwards());
  };

  note = async (note: Note): Promise<boolean> => {
    for (const [prompting, userId] of [...this.#prompting]) if (userId === note.user.userId) await prompting;
    await this.#dispatcher.questionsSent();
    const prompted = await this.#logged('Reading a note', promptOf(this.#shared, this.#bot, note));
    if (!prompted) return false;
    const notice = await this.#logged('Storing a note', takeText(this.#shared, this.#bot, note, prompted));
    await this.#logged('Answering a note', note.answer(this.#say(notice ?? 'unavailable')));
    return true;
  };

  activity = (act: Act): Promise<void> => this.#logged('Storing activity', this.#record(act));

  moved = async (from: string, to: string): Promise<void> => {
    await this.#logged('Following a chat', this.#shared.movedChats.follow(this.#bot.platform, from, to));
    this.#dispatcher.scan();
  };

  async #judge(tap: Tap): Promise<Decided> {
    const list = parseGrantButton(tap.data);
    if (list) return { notice: await tapGrantList(this.#shared, this.#bot, tap, list) };
    const button = parseButton(tap.data);
    if (!button) return { notice: 'not-found' };
    if (isOnQuestion(button)) return tapOnQuestion(this.#shared, this.#bot, tap, button);
    const { action, token } = button;
    if (action === 'edit') return askForEdit(this.#shared, this.#bot, tap, button);
    if (action === 'review') return review(this.#shared, this.#bot, tap, button);
    if (action === 'approve-all' || action === 'deny-all') return answerAll(this.#shared, this.#bot, tap, button);
    return decide(this.#shared, this.#bot, tap, { action, token });
  }

  async #record(act: Act): Promise<void> {
    const { engine } = this.#shared;
    const seats = seatsOf(this.#shared, this.#bot, act);
    await engine.cards.reportActivity(seats);
    for (const seat of seats) {
      if (this.#searching.has(seat.key)) continue;
      this.#searching.add(seat.key);
      await offerMissed(engine, seat).finally(() => this.#searching.delete(seat.key));
    }
  }

  #say(notice: Notice): string {
    return this.#shared.views.notice(notice, (command) => this.#bot.adapter.spell(command));
  }

  async #inTime<T>(act: Pick<Tap, 'defer'>, work: Promise<T>, onFailure: T): Promise<T> {
    let deferring: Promise<void> | undefined;
    const cancel = this.#shared.engine.clock.after(DEFER_AFTER_MS, () => {
      deferring = this.#logged('Acknowledging', act.defer());
    });
    const result = await this.#logged('Handling a tap or command', work);
    cancel();
    await deferring;
    return result ?? onFailure;
  }

  #logged<T>(what: string, work: Promise<T>): Promise<T | undefined> {
    return work.catch((error) => {
      this.#shared.engine.log.warn({ bot: this.#bot.key }, `${what} failed: ${maskSecrets(messageOf(error))}`);
      return undefined;
    });
  }
}
