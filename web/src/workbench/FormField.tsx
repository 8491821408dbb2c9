import type { VNode } from 'preact';
import type { Field } from '../protocol';

/** One field of an MCP server's form. The worker gives the values their types. */
export function FormField({ field }: { field: Field }): VNode {
  const { name, title, description, type, required, choices, default: initial = [] } = field;
  const hint = description && <span class="muted">{description}</span>;
  if (type === 'boolean') {
    return (
      <label class="tick">
        <input type="checkbox" name={name} defaultChecked={initial.length > 0} />
        {title} {hint}
      </label>
    );
  }
  if (choices) {
    const many = type === 'array';
    return (
      <fieldset>
        <legend>
          {title} {hint}
        </legend>
        {choices.map(({ value, title }) => (
          <label key={value} class="tick">
            <input
              type={many ? 'checkbox' : 'radio'}
              name={name}
              value={value}
              required={required && !many}
              defaultChecked={initial.includes(value)}
            />
            {title}
          </label>
        ))}
      </fieldset>
    );
  }
  const common = { class: 'field', name, required, defaultValue: initial[0] };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either branch is its control.
    <label class="labelled">
      <span>
        {title} {hint}
      </span>
      {type === 'string' ? (
        <input {...common} />
      ) : (
        <input {...common} type="number" step={type === 'integer' ? 1 : 'any'} />
      )}
    </label>
  );
}
