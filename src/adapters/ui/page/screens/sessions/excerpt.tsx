import { Fragment, type VNode } from "preact";
import type { PreviewItem } from "../../../../../domain/sessions/rows.js";
import { Value } from "../../parts/values.js";

/** Part of a conversation, oldest first. */
export const Excerpt = ({ items }: { readonly items: ReadonlyArray<PreviewItem> }): VNode => (
  <dl class="excerpt card">
    {items.map(({ role, text }, index) => (
      <Fragment key={index}>
        <dt>{role}</dt>
        <dd>
          <Value value={text} />
        </dd>
      </Fragment>
    ))}
  </dl>
);
