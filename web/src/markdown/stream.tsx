import type { Token, Tokens } from 'marked';
import type { ComponentChild } from 'preact';
import { lex, renderBlock } from './render';

/** An open paragraph or list longer than this has its first part closed. */
const MAX_OPEN = 2000;

/**
 * Draws Markdown that is still growing, at a cost that does not grow with it. Blocks that later text cannot
 * change are drawn once and kept, and only the text after them is parsed again.
 */
export class MarkdownStream {
  #closed: ComponentChild[] = [];
  #closedText = '';

  render(raw: string): ComponentChild[] {
    // The lexer does the same, and its tokens must add up to the text.
    const text = raw.replace(/\r\n?/g, '\n');
    if (!text.startsWith(this.#closedText)) {
      this.#closed = [];
      this.#closedText = '';
    }
    let at = this.#closedText.length;
    let tokens = lex(text.slice(at));

    const settled = settledCount(tokens);
    for (const token of tokens.slice(0, settled)) {
      if (!text.startsWith(token.raw, at)) break;
      this.#closed.push(renderBlock(token));
      at += token.raw.length;
      tokens = tokens.slice(1);
    }

    const [open] = tokens;
    const length = open && open.raw.length > MAX_OPEN && text.startsWith(open.raw.trimEnd(), at) ? firstPart(open) : 0;
    if (length > 0) {
      const part = lex(text.slice(at, at + length)).map((token) => renderBlock(token));
      this.#closed.push(<div class="continued">{part}</div>);
      at += length;
      tokens = lex(text.slice(at));
    }

    this.#closedText = text.slice(0, at);
    return [...this.#closed, ...tokens.map((token) => renderBlock(token, true))];
  }
}

/** How many leading tokens are final. A block is, once the first line of a later one is complete. */
function settledCount(tokens: Token[]): number {
  const hasWholeLine = (token: Token, index: number) =>
    token.type !== 'space' && (index < tokens.length - 1 || token.raw.includes('\n'));
  return Math.max(0, tokens.findLastIndex(hasWholeLine));
}

/** The length of a part of a long block that can be drawn on its own, or 0. */
function firstPart(token: Token): number {
  if (token.type === 'list') {
    const last = (token as Tokens.List).items.at(-2);
    return last ? Math.max(0, token.raw.lastIndexOf(`\n${last.raw.trimEnd()}`) + 1) : 0;
  }
  if (token.type !== 'paragraph') return 0;
  // The cut is in plain text, so never inside a link or emphasis, and before a letter, which starts no block.
  let cut = 0;
  let at = 0;
  for (const { type, raw } of (token as Tokens.Paragraph).tokens) {
    if (type === 'text') {
      for (const { index } of raw.matchAll(/[\s。](?=\p{L})/gu)) {
        if (at + index < token.raw.length - MAX_OPEN / 10) cut = at + index + 1;
      }
    }
    at += raw.length;
  }
  return cut;
}
