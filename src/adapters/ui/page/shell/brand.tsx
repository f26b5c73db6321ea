import type { VNode } from "preact";
import icon from "../icon.svg";

export const Brand = (): VNode => (
  <span class="brand">
    <img src={icon} alt="" width={24} height={24} /> Chela
  </span>
);
