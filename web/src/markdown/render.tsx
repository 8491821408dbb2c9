// Tokens become elements directly, so the model's text is never handed to the browser as HTML.
// The one exception is HTML that the model wrote, which goes through the sanitiser in RawHtml.
import { Lexer, type MarkedToken, Parser, Renderer, type Token, type Tokens } from 'marked';
import { type ComponentChild, h } from 'preact';
import { lazy } from '../ui/lazy';
import { CodeBlock } from './CodeBlock';
import { isFormatting, safeUrl } from './safe';

const rawHtml = lazy(() => import('./RawHtml'));

/** An image is shown as a link: loading it would tell its host whatever the model put in the address. */
const imageLabel = ({ text, href }: Tokens.Image): string => `Image: ${text || href}`;

/** Writes the Markdown around a model's HTML as HTML too. */
const renderer = new Renderer();
renderer.image = (image) => {
  const text = imageLabel(image);
  return renderer.link({ ...image, type: 'link', tokens: [{ type: 'text', raw: text, text }] });
};

export function lex(text: string): Token[] {
  return Lexer.lex(text, { gfm: true, breaks: true });
}

/** `open` says that the block may still grow. */
export function renderBlock(block: Token, open = false): ComponentChild {
  const token = block as MarkedToken;
  const blocks = (tokens: Token[]) => tokens.map((child) => renderBlock(child, open));
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{renderInlines(token.tokens)}</p>;
    case 'heading':
      // The page has the first level.
      return h(`h${Math.min(token.depth + 1, 6)}`, null, renderInlines(token.tokens));
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ''} open={open} />;
    case 'blockquote':
      return <blockquote>{blocks(token.tokens)}</blockquote>;
    case 'list': {
      const items = token.items.map((item) => h('li', null, blocks(item.tokens)));
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'table':
      return renderTable(token);
    case 'hr':
      return <hr />;
    case 'html':
      return <div>{isFormatting(token.raw) ? <Html html={token.raw} source={token.raw} /> : token.raw}</div>;
    default:
      return renderInline(token);
  }
}

function renderTable({ header, rows }: Tokens.Table): ComponentChild {
  const row = (tag: string, cells: Tokens.TableCell[]) =>
    h(
      'tr',
      null,
      cells.map((cell) => h(tag, { class: cell.align }, renderInlines(cell.tokens))),
    );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <div class="table" tabIndex={0}>
      <table>
        <thead>{row('th', header)}</thead>
        <tbody>{rows.map((cells) => row('td', cells))}</tbody>
      </table>
    </div>
  );
}

function renderInlines(tokens: Token[]): ComponentChild {
  const tags = tokens.filter(({ type }) => type === 'html');
  // Anything else that looks like a tag, such as the <T> of List<T>, is far more likely meant as text.
  if (tags.length === 0 || !tags.every(({ raw }) => isFormatting(raw))) return tokens.map(renderInline);
  return <Html html={Parser.parseInline(tokens, { renderer })} source={tokens.map(({ raw }) => raw).join('')} />;
}

function renderInline(inline: Token): ComponentChild {
  const token = inline as MarkedToken;
  switch (token.type) {
    case 'text':
      return token.tokens ? renderInlines(token.tokens) : decode(token.raw);
    case 'escape':
      return token.text;
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, null, renderInlines(token.tokens));
    case 'codespan':
      return <code>{token.text}</code>;
    case 'br':
      return <br />;
    case 'checkbox':
      return <input type="checkbox" checked={token.checked} aria-label={token.checked ? 'Done' : 'To do'} disabled />;
    case 'link':
      return token.autolink ? link(token.href, token.text) : link(decode(token.href), renderInlines(token.tokens));
    case 'image':
      return link(decode(token.href), imageLabel(token));
    default:
      return token.raw;
  }
}

function link(address: string, label: ComponentChild): ComponentChild {
  const href = safeUrl(address);
  if (!href) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function Html({ html, source }: { html: string; source: string }): ComponentChild {
  const RawHtml = rawHtml.value?.RawHtml;
  return RawHtml ? <RawHtml html={html} /> : source;
}

const decoder = document.createElement('textarea');

/** Resolves character references, which the lexer leaves for the browser. */
function decode(text: string): string {
  return text.replace(/&#?\w+;/g, (reference) => {
    decoder.innerHTML = reference;
    return decoder.value;
  });
}
