use tenet_search::{Advice, MIN_TRIALS, Thresholds, Trial};

/// Seeded trials, each right with the chance that `truth` gives for its confidence.
fn trials(seed: u64, count: usize, truth: impl Fn(f32) -> f32) -> Vec<Trial> {
    let mut state = seed;
    let mut random = move || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 24) as f32
    };
    let trial = |_| {
        let confidence = random();
        let is_right = random() < truth(confidence);
        Trial { confidence, is_right, is_useful: is_right || random() < confidence }
    };
    (0..count).map(trial).collect()
}

#[test]
fn act_keeps_its_level_on_new_answers_however_wrong_the_confidence_is() {
    let truths: [fn(f32) -> f32; 3] = [|it| it, f32::sqrt, |it| it * it];
    for truth in truths {
        let (mut acts, mut right) = (0, 0);
        for seed in 0..40 {
            let thresholds = Thresholds::conformal(&trials(seed, 300, truth), 0.85);
            for later in trials(1_000 + seed, 300, truth) {
                let is_act = thresholds.advise(later.confidence) == Advice::Act;
                (acts, right) =
                    (acts + usize::from(is_act), right + usize::from(is_act && later.is_right));
            }
        }
        assert!(acts > 400 && right * 100 >= acts * 85, "{right} of {acts}");
    }
}

#[test]
fn too_few_trials_or_too_many_wrong_ones_give_no_act() {
    assert_eq!(Thresholds::conformal(&trials(1, MIN_TRIALS - 1, |_| 1.0), 0.85).act, None);
    assert!(Thresholds::conformal(&trials(1, MIN_TRIALS, |_| 1.0), 0.85).act.is_some());
    assert_eq!(Thresholds::conformal(&trials(1, 300, |_| 0.5), 0.85).act, None);
    assert_eq!(Thresholds::default().advise(1.0), Advice::Reverify);
}

#[test]
fn abstain_loses_few_useful_answers_and_none_where_all_are_useful() {
    let all = trials(2, 1_000, |it| it);
    let thresholds = Thresholds::conformal(&all, 0.85);
    let useful = all.iter().filter(|it| it.is_useful);
    let lost = useful.clone().filter(|it| thresholds.advise(it.confidence) == Advice::Abstain);
    assert!(thresholds.abstain > 0.0 && lost.count() * 50 <= useful.count(), "{thresholds:?}");
    assert_eq!(Thresholds::conformal(&trials(2, 1_000, |_| 1.0), 0.85).abstain, 0.0);
}
