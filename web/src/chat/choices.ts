import type { Models } from '../protocol';

export interface Choice {
  value: string;
  name: string;
  note?: string;
}

export function modelChoices(offer: Models | undefined): Choice[] {
  return (offer?.models ?? []).map(({ id, name, multiplier }) => ({
    value: id,
    name,
    note: multiplier ? ` · ${multiplier}×` : '',
  }));
}

export function effortChoices(offer: Models | undefined, model: string): Choice[] {
  const efforts = offer?.models?.find(({ id }) => id === model)?.efforts ?? [];
  return efforts.map((value) => ({ value, name: value.charAt(0).toUpperCase() + value.slice(1) }));
}
