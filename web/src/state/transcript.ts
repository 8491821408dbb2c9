import { computed, type Signal, signal } from '@preact/signals';
import type { Change, Item, Page } from '../protocol';

/** An item has a signal of its own, so that a token redraws one row however many there are. */
export interface Row {
  id: string;
  parent?: string;
  item: Signal<Item>;
  /** The place before the row, if a page starts with it. */
  place?: string;
}

/** Rows without gaps, with the places to read on from. */
export interface Stretch {
  rows: Row[];
  before?: string;
  after?: string;
}

function rowOf(item: Item): Row {
  return { id: item.id, parent: item.parent, item: signal(item) };
}

function rowsOf({ items, before }: Page): Row[] {
  return (items ?? []).map((item, index) => ({ ...rowOf(item), place: index === 0 ? before : undefined }));
}

/** Past about so many rows, paging lets go of those at the far end. Each that is held slows every later page. */
const HELD_ROWS = 250;

/** The items of one session that the browser holds. */
export class Transcript {
  /** The end of the conversation, which updates change. */
  #live = signal<Stretch>({ rows: [] });
  #byId = new Map<string, Row>();
  /** An older stretch that a search or paging back opened. It is shown instead until paging forward joins the two. */
  #past = signal<Stretch | undefined>(undefined);

  readonly shown = computed<Stretch>(() => this.#past.value ?? this.#live.value);

  replace(page: Page): void {
    this.#setLive({ rows: rowsOf(page), before: page.before });
    // After a rewind, an older stretch may hold turns that are gone.
    const last = this.#past.value?.rows.at(-1);
    const joined = this.#past.value?.rows.some(({ id }) => this.#byId.has(id));
    if (joined || (last?.item.value.at ?? 0) > (page.items?.at(-1)?.at ?? 0)) this.showLatest();
  }

  apply({ put, to = '', add = '', end }: Change): void {
    const row = this.#byId.get(put?.id ?? to);
    if (row) {
      const item = row.item.value;
      row.item.value = put ?? { ...item, text: item.text + add, status: end ?? item.status };
    } else if (put) {
      const added = rowOf(put);
      this.#byId.set(put.id, added);
      this.#live.value = { ...this.#live.value, rows: [...this.#live.value.rows, added] };
    }
  }

  prepend(page: Page): void {
    const { before } = page;
    const shown = this.shown.value;
    const held = new Set(shown.rows.map(({ id }) => id));
    const rows = [...rowsOf(page).filter(({ id }) => !held.has(id)), ...shown.rows];
    const cut = rows.findIndex(({ place }, index) => place && index >= HELD_ROWS);
    if (cut > 0) this.#past.value = { rows: rows.slice(0, cut), before, after: rows[cut]?.place };
    else if (this.#past.value) this.#past.value = { ...shown, rows, before };
    else this.#setLive({ rows, before });
  }

  /** Shows a page from the middle of the conversation, or adds the next one to it. */
  readOn(page: Page): void {
    const { rows: earlier, before } = this.#past.value ?? { rows: [], before: page.before };
    const rows = [...earlier, ...rowsOf(page)];
    const joint = rows.findIndex(({ id }) => this.#byId.has(id));
    if (joint < 0 && page.after) {
      const cut = rows.findLastIndex(({ place }, index) => place && rows.length - index >= HELD_ROWS);
      this.#past.value = { rows: rows.slice(Math.max(cut, 0)), before: rows[cut]?.place ?? before, after: page.after };
      return;
    }
    const live = this.#live.value.rows;
    if (joint < 0) this.#setLive({ rows: [...rows, ...live], before });
    else if (joint > 0) {
      const resume = live.findIndex(({ id }) => id === rows[joint]?.id);
      this.#setLive({ rows: [...rows.slice(0, joint), ...live.slice(resume)], before });
    }
    this.showLatest();
  }

  showLatest(): void {
    this.#past.value = undefined;
  }

  #setLive(stretch: Stretch): void {
    this.#byId = new Map(stretch.rows.map((row) => [row.id, row]));
    this.#live.value = stretch;
  }
}
