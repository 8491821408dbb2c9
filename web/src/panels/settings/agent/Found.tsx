import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type Found, type Inventory, MaxInstructionChars, type Part } from '../../../protocol';
import { Failed, Loading } from '../../../ui/Placeholder';
import { useRequest } from '../../../ui/useRequest';
import { useAction } from '../../useAction';
import { Section } from '../Section';
import { Labelled } from './Form';
import { Row, toggleOf } from './Row';
import { change, directory, setup } from './setup';

/** Draws its children once the worker has said what it finds for the chat's directory. */
export function WithInventory({ children }: { children(inventory: Inventory): ComponentChildren }): VNode {
  const { result, error, retry } = useRequest('inventory', { path: directory() });
  if (result) return <>{children(result)}</>;
  return error ? <Failed error={error} retry={retry} /> : <Loading />;
}

/** A repository's file goes by its path inside it. */
export function placeOf({ path }: Found, { root }: Inventory): string | undefined {
  return path?.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
}

export function Problems({ inventory, part }: { inventory: Inventory; part: Part }): VNode {
  const problems = inventory.problems?.filter((problem) => problem.part === part) ?? [];
  return (
    <>
      {problems.map(({ message }) => (
        <p key={message} class="error plain">
          {message}
        </p>
      ))}
    </>
  );
}

function FoundList({ inventory, part, empty }: { inventory: Inventory; part: Part; empty: string }): VNode {
  const all = inventory.found?.filter((found) => found.part === part) ?? [];
  return (
    <>
      {all.length === 0 && <p class="muted">{empty}</p>}
      <ul class="parts">
        {all.map((found) => (
          <Row
            key={found.id}
            name={found.name}
            badges={part !== 'tool' && <span class="badge">{found.source}</span>}
            hints={[found.description, found.blocked, ...[placeOf(found, inventory)].filter((p) => p !== found.name)]}
            toggle={found.blocked ? undefined : toggleOf(found)}
          />
        ))}
      </ul>
      <Problems inventory={inventory} part={part} />
    </>
  );
}

const kinds = [
  ['Agents', 'agent', 'agents/NAME.agent.md'],
  ['Skills', 'skill', 'skills/NAME/SKILL.md'],
  ['Prompts', 'prompt', 'prompts/NAME.prompt.md'],
] as const;

export function Files(): VNode {
  return (
    <WithInventory>
      {(inventory) =>
        kinds.map(([title, part, file]) => (
          <Section key={part} title={title}>
            <FoundList inventory={inventory} part={part} empty={`None yet. Add ${file} to ~/.copilot or .github.`} />
          </Section>
        ))
      }
    </WithInventory>
  );
}

export function Tools(): VNode {
  return (
    <Section title="A tool that is off is not offered to the agent">
      <WithInventory>{(inventory) => <FoundList inventory={inventory} part="tool" empty="None." />}</WithInventory>
    </Section>
  );
}

export function Instructions(): VNode {
  const saved = setup.value.instructions ?? '';
  const [text, setText] = useState(saved);
  const { run, failure } = useAction();
  const empty = 'None yet. Add AGENTS.md to the repository, or copilot-instructions.md to ~/.copilot.';
  return (
    <>
      <section>
        <Labelled label="Extra instructions" hint={`Up to ${MaxInstructionChars.toLocaleString('en')} characters.`}>
          {(control) => <textarea {...control} rows={6} value={text} onInput={(e) => setText(e.currentTarget.value)} />}
        </Labelled>
        {failure}
        <div class="actions">
          <button type="button" class="button primary" onClick={() => run(change({ instructions: text }))}>
            Save
          </button>
          <span class="muted" role="status">
            {text.trim() === saved ? saved && 'Saved' : 'Not saved yet'}
          </span>
        </div>
      </section>
      <Section title="Instruction files">
        <WithInventory>
          {(inventory) => <FoundList inventory={inventory} part="instructions" empty={empty} />}
        </WithInventory>
      </Section>
    </>
  );
}
