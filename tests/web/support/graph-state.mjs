// The graph page's state, compiled for Node: none of it needs a browser.

import { compile } from "./compile.mjs";
import { graphOf, resultOf } from "./graphs.mjs";

const MODULES = ["names", "result", "session", "rule-writer"];
export const { labelOf, Result, Session, draftMapping } = await compile("graph/state", MODULES);

export async function sessionOfPage(page) {
  return new Session(await Result.open(page, page.results[0], page.payloads[0]));
}

/** `fields` are the page's. */
export const sessionOf = (target, golden, fields) =>
  sessionOfPage(graphOf([resultOf(target, golden)], fields));

export const nodeOf = (session, side, name) =>
  session.result.trees[side].positionsByName().get(name);

export function match(session, target, golden) {
  session.select("target", nodeOf(session, "target", target));
  session.startPairing();
  session.select("golden", nodeOf(session, "golden", golden));
  return session.matchSelected();
}

export function partnerOf(session, name) {
  const partner = session.matching.partner("target", nodeOf(session, "target", name));
  return session.result.trees.golden.name(partner) || null;
}
