import { batch, computed, signal } from '@preact/signals';
import type { Connection } from '../net/connection';
import { Refusal } from '../net/failure';
import type { Options, Session, Update, WatchArgs, Where } from '../protocol';
import type { Outbox } from './outbox';
import { Transcript } from './transcript';

/** A page that is not being painted gets no frames, so past this many updates they are applied without one. */
const MAX_UNPAINTED = 500;

/** The session on the screen. */
export class Conversation {
  readonly transcript = new Transcript();
  readonly session = signal<Session | undefined>(undefined);
  /** The options of a new session, until the worker has acknowledged its first prompt. */
  readonly fresh = signal<Options | undefined>(undefined);
  /** Whether this is a new chat in which nothing has been sent. */
  readonly untouched = signal(false);
  /** Why the session cannot be watched. */
  readonly failure = signal<Refusal | undefined>(undefined);
  /** Where the view should scroll: to the item with this id, or else to the end. */
  readonly destination = signal<{ item?: string }>({});
  readonly options = computed<Options>(() => ({ ...this.session.value?.options, ...this.fresh.value }));
  /** Where the agent works. A chosen repository's directory is the server's to name. */
  readonly directory = computed(() => this.options.value.cwd || this.session.value?.options.cwd || '');
  /** What to add to this device's clock to get the server's. */
  clockOffset = 0;

  #connection: Connection;
  #outbox: Outbox;
  #cursor?: string;
  #unpainted: Update[] = [];
  /** What `fresh` is made of: the options that it began with, then each choice that has not been refused. */
  #choices?: Set<Options>;

  constructor(
    readonly id: string,
    connection: Connection,
    outbox: Outbox,
  ) {
    this.#connection = connection;
    this.#outbox = outbox;
  }

  where(): Where {
    return { dir: this.directory.value, session: this.fresh.value ? undefined : this.id };
  }

  watchArgs(): WatchArgs {
    return { session: this.id, cursor: this.#cursor, new: this.fresh.value };
  }

  /** Takes an update, and shows it with the others of the same frame. */
  receive(update: Update): void {
    this.#cursor = update.cursor;
    if (update.now) this.clockOffset = update.now - Date.now();
    const count = this.#unpainted.push(update);
    // A hidden tab's title must still say that an approval waits.
    if (count > MAX_UNPAINTED || (update.session && document.hidden)) this.#paint();
    else if (count === 1) requestAnimationFrame(() => this.#paint());
  }

  async configure(options: Options): Promise<void> {
    const fresh = this.fresh.value;
    const ask = () => this.#connection.request('configure', { session: this.id, options });
    if (!fresh) return void (await ask());

    // The first prompt carries a new chat's options, and they override the worker's. So a choice counts at once,
    // and needs no connection until that prompt has been sent.
    const choices = this.#choices ?? new Set([fresh]);
    this.#choose(choices.add(options));
    const carried = this.untouched.value;
    if ((carried && this.#connection.state.value !== 'open') || this.failure.value) return;
    await ask().catch((error) => {
      if (carried && !(error instanceof Refusal)) return;
      choices.delete(options);
      this.#choose(choices);
      throw error;
    });
  }

  async loadEarlier(before: string): Promise<void> {
    const page = await this.#connection.request('history', { session: this.id, before });
    if (this.transcript.shown.value.before === before) this.transcript.prepend(page);
  }

  async loadLater(from: string): Promise<void> {
    const page = await this.#connection.request('history', { session: this.id, from });
    if (this.transcript.shown.value.after === from) batch(() => this.transcript.readOn(page));
  }

  /** Shows the turn at a place that a search returned. */
  async jumpTo(from: string): Promise<void> {
    const page = await this.#connection.request('history', { session: this.id, from });
    batch(() => {
      this.#paint();
      this.transcript.showLatest();
      this.transcript.readOn(page);
      this.destination.value = { item: page.items?.[0]?.id };
    });
  }

  jumpToLatest(): void {
    this.transcript.showLatest();
    this.destination.value = {};
  }

  #choose(choices: Set<Options>): void {
    this.#choices = choices;
    if (this.fresh.value) this.fresh.value = Object.assign({}, ...choices);
  }

  #paint(): void {
    batch(() => {
      for (const { snapshot, changes = [], session } of this.#unpainted.splice(0)) {
        if (snapshot) this.transcript.replace(snapshot);
        for (const change of changes) this.transcript.apply(change);
        if (session) this.session.value = session;

        const items = [...(snapshot?.items ?? []), ...changes.map(({ put }) => put)];
        for (const item of items) if (item?.promptId) this.#outbox.arrived(item.promptId);
        for (const { id } of session?.queue ?? []) this.#outbox.arrived(id);
        // The acknowledgement may have been lost, or have gone to another tab.
        if (items.length > 0 || session?.queue) this.fresh.value = undefined;
      }
    });
  }
}
