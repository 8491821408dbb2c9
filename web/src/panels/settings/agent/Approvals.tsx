import type { VNode } from 'preact';
import { connection } from '../../../state/chat';
import { Failed, Loading } from '../../../ui/Placeholder';
import { useRequest } from '../../../ui/useRequest';
import { useAction } from '../../useAction';
import { Section } from '../Section';
import { WithInventory } from './Found';
import { Row, RowButton } from './Row';
import { setup } from './setup';

export function Approvals(): VNode {
  return (
    <>
      <Section title="Granted for the rest of a session">
        <Grants />
      </Section>
      <Section title="Trusted repositories">
        <p class="muted">
          A trusted repository may start its own hooks, MCP servers and language servers without asking. Trust only code
          that you would run yourself.
        </p>
        <WithInventory>{({ root }) => <Trust root={root} />}</WithInventory>
      </Section>
    </>
  );
}

function Grants(): VNode {
  const { result, error, retry } = useRequest('grants', undefined);
  const { run, failure } = useAction();
  if (!result) return error ? <Failed error={error} retry={retry} /> : <Loading />;
  return (
    <>
      {!result.grants && <p class="muted">Nothing. The agent asks each time.</p>}
      <ul class="parts">
        {result.grants?.map(({ id, kind, subject = '', title }) => (
          <Row key={id} name={subject} badges={<span class="badge">{kind}</span>} hints={[title]}>
            <div class="actions">
              <RowButton
                verb="Revoke"
                name={subject}
                onClick={() => run(connection.request('revoke', { id }).then(retry))}
              />
            </div>
          </Row>
        ))}
      </ul>
      {failure}
    </>
  );
}

function Trust({ root }: { root: string }): VNode {
  const trusted = setup.value.trusted ?? [];
  return (
    <ul class="parts">
      {[...new Set([root, ...trusted])].map((path) => (
        <Row
          key={path}
          name={path}
          hints={[path === root ? 'This chat works here.' : undefined]}
          toggle={{ on: trusted.includes(path), to: (on) => (on ? { trust: path } : { distrust: path }) }}
        />
      ))}
    </ul>
  );
}
