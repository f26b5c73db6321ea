import { inline } from "../support/host.js";

/** A plugin with these tabs and routes. A route is a protected prefix that answers with its plugin's id, unless it says otherwise. */
export const withTabs = (id: string, tabs: object[], ...routes: object[]) =>
  inline(id, (api) => {
    for (const tab of tabs)
      api.session.controls.registerControlUiDescriptor({ surface: "tab", id: "main", label: id, ...tab });
    const handler = (_request, response) => void response.end(id);
    for (const route of routes) api.registerHttpRoute({ auth: "gateway", match: "prefix", handler, ...route });
  });
