import type { VNode } from 'preact';
import { Add, Dictate } from '../input/hooks';
import { openPanel } from '../panels/Overlay';
import type { Mode } from '../protocol';
import { attempt, configure, conversation, models, stop } from '../state/chat';
import { baseName } from '../ui/format';
import { Icon } from '../ui/Icon';
import { type Choice, effortChoices, modelChoices } from './choices';

/** The bar under the message. A new control is one more component here. */
export function Controls(): VNode {
  return (
    <>
      <Add />
      <ModePicker />
      <ModelAndEffort />
      <Dictate />
      <Stop />
    </>
  );
}

/** The line above the message: where the agent works, and what it has done there. */
export function Place(): VNode {
  return (
    <>
      <Directory />
      <Repository />
      {conversation.value.directory.value && (
        <button type="button" class="ghost chip review" onClick={() => openPanel('changes')}>
          <Icon name="diff" />
          Changes
        </button>
      )}
    </>
  );
}

interface PickerProps {
  label: string;
  value: string;
  /** What is shown while nothing has been chosen. */
  unset: string;
  choices: Choice[];
  onPick(value: string): void;
}

/** A native select, which every device knows how to show, under a chip as wide as the chosen name. */
export function Picker({ label, value, unset, choices, onPick }: PickerProps): VNode {
  const chosen = choices.find((choice) => choice.value === value);
  return (
    <span class="ghost chip">
      <span class="clip" aria-hidden="true">
        {chosen?.name ?? (value || unset)}
      </span>
      <Icon name="chevron" />
      <select aria-label={label} value={value} onChange={(event) => onPick(event.currentTarget.value)}>
        {!chosen && (
          <option value={value} disabled>
            {value || unset}
          </option>
        )}
        {choices.map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.name}
            {choice.note}
          </option>
        ))}
      </select>
    </span>
  );
}

const modes: Choice[] = [
  { value: 'ask', name: 'Ask', note: ' · you approve each change' },
  { value: 'plan', name: 'Plan', note: ' · agree on a plan first' },
  { value: 'autopilot', name: 'Autopilot', note: ' · runs every tool unasked' },
  { value: 'fleet', name: 'Fleet', note: ' · several agents at once' },
];

function ModePicker(): VNode {
  const { mode = 'ask' } = conversation.value.options.value;
  const pick = (value: string) => attempt(configure({ mode: value as Mode }));
  return (
    <span class={`mode ${mode}-mode`}>
      <Picker label="Way of working" value={mode} unset="" choices={modes} onPick={pick} />
    </span>
  );
}

function Directory(): VNode | null {
  const cwd = conversation.value.directory.value;
  if (!cwd) return null;
  return (
    <button
      type="button"
      class="ghost chip"
      aria-label={`Working directory: ${baseName(cwd)}`}
      title={cwd}
      onClick={() => openPanel('directory')}
    >
      <Icon name="folder" />
      <span class="clip">{baseName(cwd)}</span>
    </button>
  );
}

/** A new chat can start in a clone. Afterwards the header names its repository. */
function Repository(): VNode | null {
  const { options, untouched } = conversation.value;
  const { repository, branch } = options.value;
  if (!untouched.value && !repository) return null;
  const chosen = repository && `${repository} · ${branch}`;
  return (
    <button
      type="button"
      class="ghost chip"
      aria-label={chosen ? `Repository: ${chosen}` : 'Repository'}
      title={chosen || 'Start in a clone of a repository'}
      onClick={() => openPanel('repository')}
    >
      <Icon name="branch" />
      {repository && <span class="clip">{branch}</span>}
    </button>
  );
}

function ModelAndEffort(): VNode | null {
  const offer = models.value;
  if (!offer?.models?.length) return null;
  const { model = offer.default ?? '', effort = '' } = conversation.value.options.value;
  const efforts = effortChoices(offer, model);
  return (
    <>
      <Picker
        label="Model"
        value={model}
        unset="Default model"
        choices={modelChoices(offer)}
        onPick={(model) => attempt(configure({ model }))}
      />
      {efforts.length > 0 && (
        <Picker
          label="Reasoning effort"
          value={effort}
          unset="Effort"
          choices={efforts}
          onPick={(effort) => attempt(configure({ effort }))}
        />
      )}
    </>
  );
}

function Stop(): VNode | null {
  const session = conversation.value.session.value;
  if (!session || session.heldBy || (session.status !== 'working' && session.status !== 'waiting')) return null;
  return (
    <button type="button" class="round stop" aria-label="Stop" title="Stop" onClick={stop}>
      <Icon name="stop" />
    </button>
  );
}
