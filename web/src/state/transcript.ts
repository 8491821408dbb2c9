import { computed, type Signal, signal } from '@preact/signals';
import type { Change, Item, Page } from '../protocol';

/** An item has a signal of its own, so that a token redraws one row however many there are. */
export interface Row {
  id: string;
  parent?: string;
  item: Signal<Item>;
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

/** The items of one session that the browser holds. */
export class Transcript {
  /** The end of the conversation, which updates change. */
  #live = signal<Stretch>({ rows: [] });
  #byId = new Map<string, Row>();
  /** An older stretch that a search opened. It is shown instead until paging forward joins the two. */
  #past = signal<Stretch | undefined>(undefined);

  readonly shown = computed<Stretch>(() => this.#past.value ?? this.#live.value);

  replace({ items, before }: Page): void {
    this.#setLive({ rows: (items ?? []).map(rowOf), before });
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

  prepend({ items, before }: Page): void {
    const shown = this.shown.value;
    const held = new Set(shown.rows.map(({ id }) => id));
    const rows = [...(items ?? []).filter(({ id }) => !held.has(id)).map(rowOf), ...shown.rows];
    if (this.#past.value) this.#past.value = { ...shown, rows, before };
    else this.#setLive({ rows, before });
  }

  /** Shows a page from the middle of the conversation, or adds the next one to it. */
  readOn(page: Page): void {
    const { rows: earlier, before } = this.#past.value ?? { rows: [], before: page.before };
    const rows = [...earlier, ...(page.items ?? []).map(rowOf)];
    const joint = rows.findIndex(({ id }) => this.#byId.has(id));
    if (joint < 0 && page.after) {
      this.#past.value = { rows, before, after: page.after };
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
