import { Observable } from "../../../shared/observable";
import { ServerError } from "../../api/client";
import type { AnswerOf, RequestOf, Route } from "../../api/routes";
import { connectionAfter, type Session } from "../../shell/session";

const RETRY_MS = 500;
/** A proxy or a tunnel answers with these while it cannot reach the server. */
const GATEWAY_FAILURES = [502, 503, 504];

/** Tells the user in one line what an action did, or why it did nothing. */
export class Notice extends Observable {
  text: string | null = null;

  show(text: string | null): void {
    this.text = text;
    this.changed();
  }
}

/** Sends the timeline's requests. It reports a failure itself, and then returns undefined. */
export class Server {
  hidesPython = false;

  constructor(
    private readonly session: Session,
    private readonly notice: Notice,
  ) {}

  /** Answers from another generation describe other ranks or other depths. */
  get generation(): string {
    return `${this.session.epoch} ${this.hidesPython}`;
  }

  async ask<Name extends Route>(
    route: Name,
    request: RequestOf<Name>,
  ): Promise<AnswerOf<Name> | undefined> {
    try {
      const layout = this.hidesPython ? { hide_python: true } : {};
      return await this.session.client.ask(route, { ...request, ...layout });
    } catch (error) {
      const problem = this.session.noteFailure(error);
      if (problem !== null) this.notice.show(problem);
      return undefined;
    }
  }

  /** Use this inside `retryWhileLost`, which handles the failure. */
  askOrThrow<Name extends Route>(route: Name, request: RequestOf<Name>): Promise<AnswerOf<Name>> {
    return this.session.client.ask(route, request);
  }

  /**
   * Repeats the user's change until the server takes or refuses it, and shows `waiting` meanwhile.
   * If the server refuses the token, this shows what `onStaleToken` returns.
   */
  async retryWhileLost<Answer>(
    attempt: () => Promise<Answer>,
    waiting: string,
    onStaleToken: () => string,
  ): Promise<Answer | undefined> {
    for (;;) {
      try {
        const answer = await attempt();
        if (this.notice.text === waiting) this.notice.show(null);
        return answer;
      } catch (error) {
        const isCut = error instanceof ServerError && GATEWAY_FAILURES.includes(error.status);
        let problem = isCut ? null : this.session.noteFailure(error);
        if (connectionAfter(error) === "refused") problem = onStaleToken();
        this.notice.show(problem ?? waiting);
        if (problem !== null) return undefined;
      }
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
    }
  }
}
