import type { VNode } from 'preact';
import { codeOf } from '../net/failure';
import { configure, conversation } from '../state/chat';
import { DirectoryChooser } from './DirectoryChooser';
import { closePanel } from './Overlay';

export function Panel(): VNode {
  const { options, session, failure } = conversation.value;
  const gone = session.value?.problem?.code === 'noDirectory' || codeOf(failure.value) === 'noDirectory';
  return (
    <DirectoryChooser
      start={gone || options.value.repository ? '' : (options.value.cwd ?? '')}
      onChoose={(cwd) => configure({ cwd, repository: '', branch: '' })}
      onClose={closePanel}
    />
  );
}
