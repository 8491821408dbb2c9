import { useEffect, useState } from 'preact/hooks';
import { codeOf } from '../net/failure';
import type { Plan } from '../protocol';
import { connection, conversation } from '../state/chat';
import { load, save } from '../state/storage';
import { useRequest } from '../ui/useRequest';

const SAVE_DELAY_MS = 400;

interface PlanState {
  /** The text to show: the user's edit until it is saved, and otherwise the file. Undefined while it loads. */
  text?: string;
  /** The file, when it has changed under an edit that is not saved. */
  theirs?: Plan;
  unsaved: boolean;
  error?: Error;
  change(text: string): void;
  keepMine(): void;
  takeTheirs(): void;
  retry(): void;
}

/** Keeps an editor and plan.md in step. An edit remembers the revision it started from, and survives a reload. */
export function usePlan(): PlanState {
  const session = conversation.value.id;
  const key = `plan.${session}`;
  const online = connection.state.value === 'open';
  const { result, error, retry } = useRequest('plan', { session }, conversation.value.session.value?.plan ?? '');
  const [file, setFile] = useState<Plan>();
  const [edit, setEdit] = useState(() => load<Plan>(key));
  const [saving, setSaving] = useState(false);
  const [failure, setFailure] = useState<Error>();
  const clash = !saving && edit && file && edit.revision !== file.revision && edit.text !== file.text;

  useEffect(() => setFile(result), [result]);
  useEffect(() => void save(key, edit), [edit]);
  useEffect(() => {
    if (!edit || clash || saving || failure || !online) return;
    const timer = setTimeout(() => store(edit), SAVE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [edit, clash, saving, failure, online]);

  function store(plan: Plan): void {
    setSaving(true);
    connection
      .request('savePlan', { session, plan })
      .then(
        (saved) => {
          setFile(saved);
          // Whatever was typed meanwhile now starts from what was saved.
          setEdit((latest) =>
            latest && latest.text !== plan.text ? { ...latest, revision: saved.revision } : undefined,
          );
        },
        (refusal) => (codeOf(refusal) === 'conflict' ? retry() : setFailure(refusal)),
      )
      .finally(() => setSaving(false));
  }

  const rebase = (text: string, revision = '') => {
    setFailure(undefined);
    setEdit({ text, revision });
  };
  return {
    text: edit?.text ?? file?.text,
    theirs: clash ? file : undefined,
    unsaved: !!edit,
    error: failure ?? error,
    change: (text) => rebase(text, (edit ?? file)?.revision),
    keepMine: () => rebase(edit?.text ?? '', file?.revision),
    takeTheirs: () => setEdit(undefined),
    retry() {
      setFailure(undefined);
      retry();
    },
  };
}
