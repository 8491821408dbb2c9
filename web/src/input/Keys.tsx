import type { VNode } from 'preact';
import { Dialog } from '../panels/Dialog';
import { closePanel } from '../panels/Overlay';
import { apple, shortcuts } from './shortcuts';
import './keys.css';

type Line = [description: string, keys: string[]];

const writing: Line[] = [
  ['Send', ['Enter']],
  ['Start a new line', ['Shift', 'Enter']],
  ['Mention a file or folder', ['@']],
  ['Refer to an issue or pull request', ['#']],
  ['Run a command or a prompt file', ['/']],
];

export function Panel(): VNode {
  const anywhere = Object.entries(shortcuts).map(([key, [description]]): Line => {
    const shift = key === key.toLowerCase() ? [] : ['Shift'];
    return [description, [apple ? '⌘' : 'Ctrl', ...shift, key.toUpperCase()]];
  });
  return (
    <Dialog title="Keyboard shortcuts" onClose={closePanel}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <div class="dialog-body keys" tabIndex={0}>
        <Group title="While writing" lines={writing} />
        <Group title="In a chat" lines={anywhere} />
      </div>
    </Dialog>
  );
}

function Group({ title, lines }: { title: string; lines: Line[] }): VNode {
  return (
    <section>
      <h3 class="muted">{title}</h3>
      <dl>
        {lines.map(([description, keys]) => (
          <div key={description}>
            <dt>{description}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
