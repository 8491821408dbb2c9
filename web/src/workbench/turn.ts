import { signal } from '@preact/signals';
import { openPanel } from '../panels/Overlay';
import type { Item } from '../protocol';

/** The prompt that the rewind panel is about. */
export const chosenTurn = signal<Item | undefined>(undefined);

export function revisit(prompt: Item): void {
  chosenTurn.value = prompt;
  openPanel('rewind');
}
