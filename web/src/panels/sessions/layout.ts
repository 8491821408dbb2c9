import type { Group } from '../../protocol';

export const HEADING_HEIGHT = 34;

/** Where each row and heading of a list goes, worked out from the counts alone. */
export class Layout {
  readonly height: number;
  /** Each group with the index of its first session. */
  #groups: (Group & { first: number })[] = [];

  constructor(
    total: number,
    groups: Group[],
    readonly rowHeight: number,
  ) {
    let first = 0;
    for (const group of groups) {
      this.#groups.push({ ...group, first });
      first += group.count;
    }
    this.height = total * rowHeight + groups.length * HEADING_HEIGHT;
  }

  topOf(index: number): number {
    const headings = this.#groups.findLastIndex(({ first }) => first <= index) + 1;
    return index * this.rowHeight + headings * HEADING_HEIGHT;
  }

  /** The index of the session at a height, give or take one at a heading. */
  indexAt(top: number): number {
    const above = ({ first }: { first: number }, at: number) => first * this.rowHeight + at * HEADING_HEIGHT <= top;
    const headings = this.#groups.findLastIndex(above) + 1;
    return Math.max(0, Math.floor((top - headings * HEADING_HEIGHT) / this.rowHeight));
  }

  groupStartingAt(index: number): Group | undefined {
    return this.#groups.find(({ first }) => first === index);
  }
}
