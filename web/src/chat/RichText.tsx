import type { VNode } from 'preact';
import { lazy } from '../ui/lazy';

export const markdown = lazy(() => import('../markdown/Markdown'));

/** Markdown. It is shown as plain text until the parser has arrived, so that no word waits for a download. */
export function RichText({ text, streaming = false }: { text: string; streaming?: boolean }): VNode {
  const Markdown = markdown.value?.Markdown;
  return Markdown ? <Markdown text={text} streaming={streaming} /> : <div class="plain">{text}</div>;
}
