import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { lex, renderBlock } from './render';
import { MarkdownStream } from './stream';
import './markdown.css';

export function Markdown({ text, streaming }: { text: string; streaming: boolean }): VNode {
  const stream = useRef<MarkdownStream | undefined>(undefined);
  stream.current = streaming ? (stream.current ?? new MarkdownStream()) : undefined;
  // Finished text is parsed whole, so whatever streaming had to guess is put right.
  const blocks = stream.current?.render(text) ?? lex(text).map((token) => renderBlock(token));
  return <div class="markdown">{blocks}</div>;
}
