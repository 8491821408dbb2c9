import type { VNode } from 'preact';
import { RichText } from '../chat/RichText';
import { IconButton } from '../ui/Icon';

const STEP = /^(\s*(?:[-*+]|\d+[.)]) +\[)([ xX])(\] ?)(.*?)(\r?)$/;
const FENCE = /^\s*(```|~~~)/;

/** A plan with its task lines as controls. Every other line, and each line's own spelling, is kept as it is. */
export function Checklist({ text, onChange }: { text: string; onChange(text: string): void }): VNode {
  const lines = text.split('\n');
  const splice = (at: number, ...replacement: string[]) => onChange(lines.toSpliced(at, 1, ...replacement).join('\n'));
  const parts: VNode[] = [];
  let prose: string[] = [];
  let fenced = false;
  let steps = 0;

  function endProse(): void {
    if (prose.join('').trim()) parts.push(<RichText key={`after ${steps}`} text={prose.join('\n')} />);
    prose = [];
  }

  for (const [at, line] of lines.entries()) {
    fenced = fenced !== FENCE.test(line);
    const [, bullet, mark, gap, words = '', end] = (!fenced && STEP.exec(line)) || [];
    if (!bullet) {
      prose.push(line);
      continue;
    }
    endProse();
    const name = `Step ${++steps}`;
    parts.push(
      <div key={name} class={/^\s/.test(bullet) ? 'step inner' : 'step'}>
        <input
          type="checkbox"
          aria-label={`${name} done`}
          checked={mark !== ' '}
          onChange={() => splice(at, `${bullet}${mark === ' ' ? 'x' : ' '}${gap}${words}${end}`)}
        />
        <textarea
          rows={1}
          aria-label={name}
          value={words}
          onInput={(e) => splice(at, `${bullet}${mark}] ${e.currentTarget.value.replace(/[\r\n]+/g, ' ')}${end}`)}
        />
        <IconButton icon="close" label={`Remove step ${steps}`} onClick={() => splice(at)} />
      </div>,
    );
  }
  endProse();

  function add(event: SubmitEvent): void {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const step = `- [ ] ${new FormData(form).get('step')}`;
    const last = lines.findLastIndex((line) => STEP.test(line));
    if (steps) splice(last, lines[last] ?? '', step);
    else onChange(`${text.trimEnd()}${text.trim() && '\n\n'}${step}\n`);
    form.reset();
  }

  return (
    <div class="checklist">
      {parts}
      <form onSubmit={add}>
        <input class="field" name="step" aria-label="New step" placeholder="New step" required autocomplete="off" />
        <button type="submit" class="button">
          Add
        </button>
      </form>
    </div>
  );
}
