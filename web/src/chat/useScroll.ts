import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** How near the end a reader must come for the view to follow again. */
const NEAR_END = 48;

interface Scroll {
  scroller: RefObject<HTMLDivElement | null>;
  atEnd: boolean;
}

/**
 * Scrolls a transcript: it follows the end until the reader scrolls up, keeps their place when earlier rows
 * arrive, and goes to each new destination. `live` says whether the last row is the conversation's last.
 */
export function useScroll(firstRow: string | undefined, destination: { item?: string }, live: boolean): Scroll {
  const scroller = useRef<HTMLDivElement>(null);
  const [atEnd, setAtEnd] = useState(true);
  const state = useRef({ following: true, top: 0, live, firstRow }).current;
  state.live = live;

  function follow(following: boolean): void {
    if (state.following !== following) setAtEnd(following);
    state.following = following;
  }

  function scrollTo(box: HTMLElement, top: number): void {
    box.scrollTop = top;
    state.top = box.scrollTop;
  }

  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    // The direction decides, not the distance alone: streamed text moves the end away between two events.
    box.onscroll = () => {
      const top = box.scrollTop;
      if (top === state.top) return;
      const distance = box.scrollHeight - box.clientHeight - top;
      if (top < state.top && distance > 2) follow(false);
      else if (distance < NEAR_END && state.live) follow(true);
      state.top = top;
    };
    // Someone who opens a row wants to read it from its start.
    box.onclick = (event) => {
      const row = (event.target as Element).closest('summary')?.parentElement;
      if (row && !row.hasAttribute('open') && box.scrollHeight > box.clientHeight) follow(false);
    };
    const observer = new ResizeObserver(() => state.following && scrollTo(box, box.scrollHeight));
    observer.observe(box);
    observer.observe(box.firstElementChild as Element);
    return () => observer.disconnect();
  }, []);

  // Safari has no scroll anchoring, and no browser anchors at the very top. This runs before the DOM changes.
  const find = (selector: string) => scroller.current?.querySelector(selector);
  const anchor =
    state.firstRow === firstRow ? null : (find(`[data-item="${CSS.escape(firstRow ?? '')}"]`) ?? find('.item'));
  const anchorTop = anchor?.getBoundingClientRect().top ?? 0;
  state.firstRow = firstRow;
  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    if (!anchor?.isConnected || state.following) return;
    const moved = anchor.getBoundingClientRect().top - anchorTop;
    scrollTo(box, box.scrollTop + moved);
  }, [firstRow]);

  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    const row = destination.item && box.querySelector(`[data-item="${CSS.escape(destination.item)}"]`);
    follow(!row);
    if (!row) return scrollTo(box, box.scrollHeight);
    scrollTo(box, box.scrollTop + row.getBoundingClientRect().top - box.getBoundingClientRect().top - NEAR_END);
    row.classList.add('found');
  }, [destination]);

  return { scroller, atEnd };
}
