import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { effortChoices, modelChoices } from '../../chat/choices';
import type { Settings } from '../../protocol';
import { saveSettings, settings } from '../../state/account';
import { conversation, models, newChat } from '../../state/chat';
import { DirectoryChooser } from '../DirectoryChooser';
import { useAction } from '../useAction';
import { Section, SelectSetting, Setting } from './Section';

const themes = [
  { value: 'system', name: 'System' },
  { value: 'dark', name: 'Dark' },
  { value: 'light', name: 'Light' },
];
const automatic = { value: '', name: 'Automatic' };

export function Appearance(): VNode {
  const { run, failure } = useAction();
  return (
    <Section title="Appearance">
      <SelectSetting
        name="Theme"
        value={settings.value.theme || 'system'}
        choices={themes}
        onPick={(theme) => run(saveSettings({ theme }))}
      />
      {failure}
    </Section>
  );
}

async function saveDefaults(change: Partial<Settings>): Promise<void> {
  await saveSettings(change);
  // The empty chat behind the dialog was made with the old defaults.
  if (conversation.value.untouched.value) newChat();
}

export function Defaults(): VNode {
  const { model, effort, cwd } = settings.value;
  const [choosing, setChoosing] = useState(false);
  const { run, failure } = useAction();
  const efforts = effortChoices(models.value, model || (models.value?.default ?? ''));
  return (
    <Section title="New chats">
      <SelectSetting
        name="Default model"
        value={model}
        choices={[automatic, ...modelChoices(models.value)]}
        onPick={(model) => run(saveDefaults({ model, effort: '' }))}
      />
      {efforts.length > 0 && (
        <SelectSetting
          name="Default effort"
          value={effort}
          choices={[automatic, ...efforts]}
          onPick={(effort) => run(saveDefaults({ effort }))}
        />
      )}
      <Setting name="Default directory" hint={cwd || 'Chosen by the server'}>
        {cwd && (
          <button type="button" class="ghost" onClick={() => run(saveDefaults({ cwd: '' }))}>
            Reset
          </button>
        )}
        <button type="button" class="button" onClick={() => setChoosing(true)}>
          Choose
        </button>
      </Setting>
      {failure}
      {choosing && (
        <DirectoryChooser start="" onChoose={(cwd) => saveDefaults({ cwd })} onClose={() => setChoosing(false)} />
      )}
    </Section>
  );
}
