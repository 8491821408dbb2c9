import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Dialog } from '../panels/Dialog';
import { closePanel } from '../panels/Overlay';
import { Failed, Loading } from '../ui/Placeholder';
import { Checklist } from './Checklist';
import { usePlan } from './usePlan';
import './plan.css';

export function Panel(): VNode {
  const plan = usePlan();
  const [source, setSource] = useState(false);
  const [closing, setClosing] = useState(false);
  const { text, theirs, error, unsaved } = plan;
  // The plan may be approved as soon as this closes, so an edit is saved first. A second try closes anyway.
  if (closing && !unsaved) queueMicrotask(closePanel);
  return (
    <Dialog title="Plan" class="plan" onClose={() => (closing ? closePanel() : setClosing(true))}>
      <div class="dialog-body">
        {error && <Failed error={error} retry={plan.retry} />}
        {theirs && (
          <div class="clash" role="alert">
            <p>The plan was changed elsewhere while you were editing it. It now reads:</p>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
            <pre tabIndex={0}>{theirs.text}</pre>
            <div class="actions">
              <button type="button" class="button" onClick={plan.keepMine}>
                Keep mine
              </button>
              <button type="button" class="button" onClick={plan.takeTheirs}>
                Use this one
              </button>
            </div>
          </div>
        )}
        {text === undefined && !error && <Loading />}
        {text !== undefined &&
          (source ? (
            <textarea
              class="field"
              aria-label="Plan as Markdown"
              value={text}
              onInput={(e) => plan.change(e.currentTarget.value)}
            />
          ) : (
            <Checklist text={text} onChange={plan.change} />
          ))}
      </div>
      <footer>
        <span class="muted" role="status">
          {text === undefined ? '' : unsaved ? 'Not saved yet' : 'Saved'}
        </span>
        <button type="button" class="button" onClick={() => setSource(!source)}>
          {source ? 'Show as checklist' : 'Edit as Markdown'}
        </button>
      </footer>
    </Dialog>
  );
}
