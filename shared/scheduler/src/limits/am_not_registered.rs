//! `am.not-registered`: the AM has a container, but has not registered with the ResourceManager.

use yarn_model::App;

use super::common::Message;
use crate::interface::LimitDefinition;
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const AM_NOT_REGISTERED: Self = Self("am.not-registered");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::AM_NOT_REGISTERED,
    title: |_, _| "AM start-up".to_owned(),
    meaning: "The AM has its container, but has not registered with the ResourceManager. It is not waiting for \
        resources: it is still localizing files or starting up, or it cannot reach the ResourceManager or \
        the driver.",
    user_can: "Read the AM's log: yarn logs -applicationId ID -am 1",
    admin_can: "Check that the node can reach yarn.resourcemanager.scheduler.address.",
    ..LimitDefinition::DEFAULT
};

pub fn detect(app: &App) -> Option<Limit> {
    if app.wait.is_some() || app.registered {
        return None;
    }
    let message = "the AM has its container and has not registered; it is not waiting for resources";
    Some(Limit::new(DEFINITION.id, Message(message.to_owned())))
}

#[cfg(test)]
mod tests {
    use yarn_model::Wait;

    use super::*;

    #[test]
    fn only_an_am_that_has_a_container_can_be_late_to_register() {
        assert!(detect(&App::default()).is_some());
        assert!(detect(&App { registered: true, ..App::default() }).is_none());
        assert!(detect(&App { wait: Some(Wait::Room), ..App::default() }).is_none());
    }
}
