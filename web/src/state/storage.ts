// The signed-in user's part of localStorage. A browser may refuse storage or run out of it; the app then
// works on from memory, and only a reload loses what was not sent.
import { boot } from './account';

const VERSION = 1;

function prefix(): string {
  return `hangar.${VERSION}.${boot.peek().user?.id}.`;
}

export function load<Value>(key: string): Value | undefined {
  try {
    return JSON.parse(localStorage.getItem(prefix() + key) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

/** Stores a value, or removes it if it is undefined, and reports whether that worked. */
export function save(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(prefix() + key);
    else localStorage.setItem(prefix() + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function keys(start: string): string[] {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix() + start))
      .map((key) => key.slice(prefix().length));
  } catch {
    return [];
  }
}
