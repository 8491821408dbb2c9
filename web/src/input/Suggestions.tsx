import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { connection, draft } from '../state/chat';
import { field, replaceText } from './field';
import { Glyph } from './Glyph';
import { type Offer, type Source, type Suggestion, sources } from './sources';
import './suggestions.css';

const RECHECK_MS = 150;

/** The word before the caret, if it starts with a sign that opens a list. */
interface Word {
  start: number;
  sign: string;
  query: string;
}

function wordAt(text: string, caret: number): Word | undefined {
  const match = /(?:^\/[^\s/]*|(?<=^|[\s(])(?:@"[^"\n]*|@[^\s"]*|#[^\s#]*))$/.exec(text.slice(0, caret));
  if (!match) return undefined;
  return { start: match.index, sign: match[0].charAt(0), query: match[0].slice(1).replace('"', '') };
}

function useCaret(): number | undefined {
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ['focus', 'blur', 'keyup', 'click', 'input']) {
      field.addEventListener(type, () => redraw({}), listening);
    }
    return () => listening.abort();
  }, []);
  return document.activeElement === field ? field.selectionEnd : undefined;
}

/** Completes the word that is being typed. The focus stays in the text area. */
export function Suggestions(): VNode | null {
  const caret = useCaret();
  const word = caret === undefined ? undefined : wordAt(draft.text.value, caret);
  const place = word && `${word.sign}${word.start}`;
  const [dismissed, dismiss] = useState<string>();
  if (!word || place === dismissed) return null;
  return <List key={place} word={word} source={sources[word.sign] as Source} dismiss={() => dismiss(place)} />;
}

/** The newest offer, which stays while a newer one is on its way, and the query that it answers. */
function useOffer(source: Source, query: string): (Offer & { query: string }) | undefined {
  const [offer, setOffer] = useState<Offer & { query: string }>();
  useLayoutEffect(() => {
    let wanted = true;
    const ask = async () => {
      if (!wanted) return;
      const found = await source.find(query).catch((error: Error): Offer => ({ suggestions: [], note: error.message }));
      if (wanted) setOffer({ ...found, query });
      if (found.stale) setTimeout(ask, RECHECK_MS);
    };
    setTimeout(ask, source.pause);
    return () => {
      wanted = false;
    };
  }, [query, connection.state.value === 'open']);
  return offer;
}

function List({ word, source, dismiss }: { word: Word; source: Source; dismiss(): void }): VNode {
  const offer = useOffer(source, word.query);
  const suggestions = offer?.suggestions ?? [];
  const [moved, setMoved] = useState({ query: '', index: 0 });
  const active = moved.query === word.query ? Math.min(moved.index, suggestions.length - 1) : 0;
  const current = offer?.query === word.query;
  // A key that was pressed before the list had caught up with the typing.
  const early = useRef<{ query: string; key: string }>(undefined);

  const choose = ({ text, run }: Suggestion) => {
    // With the space that follows, if the choice brings its own.
    const end = field.selectionEnd + (field.value[field.selectionEnd] === ' ' ? 1 : 0);
    replaceText(word.start, end, text);
    run?.();
  };

  useLayoutEffect(() => {
    const chosen = suggestions[active];
    if (current && early.current?.query === word.query) {
      const { key } = early.current;
      early.current = undefined;
      if (chosen) choose(chosen);
      else if (key === 'Enter') field.form?.requestSubmit();
    }
    const onKey = (event: KeyboardEvent) => {
      const { key } = event;
      const step = { ArrowDown: 1, ArrowUp: suggestions.length - 1 }[key];
      const takes = key === 'Enter' || key === 'Tab';
      if (event.isComposing || event.keyCode === 229 || event.shiftKey || event.ctrlKey || event.metaKey) return;
      if (key === 'Escape') dismiss();
      else if (step !== undefined && chosen)
        setMoved({ query: word.query, index: (active + step) % suggestions.length });
      else if (takes && current && chosen) choose(chosen);
      // With no choice showing, only a list that answers at once, over a live connection, may hold a message back.
      else if (takes && !current && (chosen || (!source.pause && connection.state.value === 'open')))
        early.current = { ...word, key };
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    // The form hears a key before the text area's own handler, which would send.
    field.form?.addEventListener('keydown', onKey, true);
    const states = { autocomplete: 'list', controls: 'suggestions', activedescendant: `suggestion-${active}` };
    if (chosen) for (const [name, value] of Object.entries(states)) field.setAttribute(`aria-${name}`, value);
    document.getElementById(states.activedescendant)?.scrollIntoView({ block: 'nearest' });
    return () => {
      field.form?.removeEventListener('keydown', onKey, true);
      for (const name of Object.keys(states)) field.removeAttribute(`aria-${name}`);
    };
  });

  // As under any popup, what the list partly covers takes no press: one there only closes the list.
  useLayoutEffect(() => {
    const cover = (inert: boolean) => {
      for (const covered of document.querySelectorAll<HTMLElement>('#stage, #place')) covered.inert = inert;
    };
    cover(suggestions.length > 0);
    return () => cover(false);
  }, [suggestions.length > 0]);

  const status = offer ? (offer.note ?? (suggestions.length === 0 && 'Nothing matches.')) : 'Searching…';
  return (
    // biome-ignore lint/a11y: this only keeps the focus, and with it a phone's keyboard, in the text area.
    <div class="suggestions" onMouseDown={(event) => event.preventDefault()}>
      {suggestions.length > 0 && (
        <div id="suggestions" role="listbox" aria-label={source.title} tabIndex={0}>
          {suggestions.map((suggestion, index) => (
            // biome-ignore lint/a11y: the text area takes the keys for it.
            <div
              key={index}
              id={`suggestion-${index}`}
              class="entry"
              role="option"
              aria-selected={index === active}
              onClick={() => choose(suggestion)}
            >
              <Glyph name={suggestion.icon} />
              <span class="clip">{suggestion.name}</span> <span class="muted clip">{suggestion.detail}</span>
            </div>
          ))}
        </div>
      )}
      <p class="muted" role="status">
        {status}
      </p>
    </div>
  );
}
