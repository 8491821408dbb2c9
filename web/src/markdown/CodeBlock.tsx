import { h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { CopyButton } from '../ui/CopyButton';
import { lazy } from '../ui/lazy';

const highlighter = lazy(() => import('./highlight'));

/** Highlighting more than this would freeze the page for a noticeable time. */
const MAX_HIGHLIGHTED = 50_000;

export function CodeBlock({ code, language, open }: { code: string; language: string; open: boolean }): VNode {
  const highlight = language && !open && code.length <= MAX_HIGHLIGHTED ? highlighter.value?.highlight : undefined;
  const html = useMemo(() => highlight?.(code, language), [highlight, code, language]);
  // While it grows it is in pieces, so that the browser lays out only the last one again.
  const pieces = open
    ? code.match(/(?:[^\n]*\n){40}|[\s\S]+/g)?.map((piece) => h('span', { class: 'piece' }, piece))
    : code;
  return (
    <div class="code">
      <header>
        <span class="muted clip">{language}</span>
        <CopyButton label="Copy code" text={code} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <pre tabIndex={0}>
        {html ? <code key="html" dangerouslySetInnerHTML={{ __html: html }} /> : <code>{pieces}</code>}
      </pre>
    </div>
  );
}
