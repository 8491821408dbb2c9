import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { touchOnly } from '../../chat/keys';
import type { Sort, Summary } from '../../protocol';
import { Icon } from '../../ui/Icon';
import { wide } from '../../ui/viewport';
import { Dialog } from '../Dialog';
import { closePanel, typedAhead } from '../Overlay';
import { List } from './List';
import { Preview } from './Preview';
import './sessions.css';

const sorts: Record<Sort, string> = {
  updated: 'Last updated',
  messages: 'Most turns',
  checkpoints: 'Most checkpoints',
  files: 'Most files',
  project: 'Project',
  name: 'Name',
};

/** The arrow keys go from the search box through the rows. */
function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>('[type=search], a')];
  const at = stops.indexOf(event.target as HTMLElement);
  if (!step || at < 0 || event.isComposing) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

export function Panel(): VNode {
  const [typed, setTyped] = useState(typedAhead.peek());
  const [sort, setSort] = useState<Sort | ''>('');
  const [grouped, setGrouped] = useState(true);
  const [selected, setSelected] = useState<Summary>();
  const search = typed.trim();
  return (
    <Dialog title="Sessions" class="library" onClose={closePanel}>
      <div class="panes">
        {/* biome-ignore lint/a11y/noStaticElementInteractions: it only listens to the controls inside it. */}
        <div class="finder" inert={!wide.value && !!selected} onKeyDown={moveFocus}>
          <div class="search field">
            <Icon name="search" />
            <input
              type="search"
              aria-label="Search sessions"
              placeholder="Search, or use repo: branch: is:"
              autocapitalize="off"
              autofocus={!touchOnly()}
              value={typed}
              onInput={(event) => setTyped(event.currentTarget.value)}
            />
          </div>
          {/* Groups would bury a search's best match. */}
          <List
            query={{ search, sort: sort || undefined, grouped: grouped && !search }}
            selected={selected}
            onSelect={setSelected}
          >
            {!search && (
              <label class="ghost">
                <input type="checkbox" checked={grouped} onChange={() => setGrouped(!grouped)} />
                Group
              </label>
            )}
            <select
              class="ghost"
              aria-label="Sort by"
              value={sort || (search ? '' : 'updated')}
              onChange={(event) => setSort(event.currentTarget.value as Sort)}
            >
              {search && <option value="">Best match</option>}
              {Object.entries(sorts).map(([value, name]) => (
                <option key={value} value={value}>
                  {name}
                </option>
              ))}
            </select>
          </List>
        </div>
        {selected && <Preview key={selected.id} session={selected} onClose={() => setSelected(undefined)} />}
      </div>
    </Dialog>
  );
}
