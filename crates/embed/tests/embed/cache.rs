use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use tenet_embed::testing::{Reply, Server, meanings};
use tenet_embed::{Cache, Embedder, Kind, MINI_LM, ModelFolder, Pace, Provider, Store};
use tenet_embed::{TextKey, Vector};
use tenet_git::testing::TestRepo;

use crate::{assert_fails, provider};

struct Fixture {
    repo: TestRepo,
    cache: Cache,
}

impl Fixture {
    fn new() -> Self {
        let repo = TestRepo::empty();
        Self { cache: Cache::new(&repo.checkout(), None), repo }
    }

    fn store(&self) -> Store {
        let provider = Provider::Local(ModelFolder::new(self.repo.scratch(), MINI_LM));
        self.cache.store(&provider, Kind::Code)
    }

    fn packs(&self) -> Vec<PathBuf> {
        let children = |path: PathBuf| fs::read_dir(path).unwrap().map(|it| it.unwrap().path());
        let models = children(self.repo.root().join(".git/tenet/embeddings-1"));
        models.flat_map(|model| children(model.join("code"))).collect()
    }
}

fn key(number: usize) -> TextKey {
    TextKey::of(&number.to_string())
}

fn vector(number: usize) -> Vector {
    Vector::new(&[(number as f32).cos(), (number as f32).sin()]).unwrap()
}

fn add(store: &mut Store, numbers: Range<usize>) {
    let vectors: Vec<_> = numbers.clone().map(vector).collect();
    store.add(numbers.map(key).zip(&vectors)).unwrap();
}

fn count(store: &Store, numbers: Range<usize>) -> usize {
    numbers.filter(|&it| store.cosine(key(it), &vector(it)).is_some_and(|it| it > 0.9999)).count()
}

#[test]
fn vectors_are_kept_for_their_own_model_until_forgotten() {
    let fixture = Fixture::new();
    assert!(!fixture.cache.exists());
    add(&mut fixture.store(), 0..3);
    assert_eq!(count(&fixture.store(), 0..9), 3);
    let other = provider(&Server::start(|request, _| meanings(request)), "other");
    assert_eq!(count(&fixture.cache.store(&other, Kind::Code), 0..9), 0);
    assert!(fixture.cache.forget().unwrap() && !fixture.cache.exists());
}

#[test]
fn a_damaged_pack_is_dropped_and_the_others_stay() {
    let damages: [fn(&mut Vec<u8>); 3] = [Vec::clear, |it| it.truncate(20), |it| it[17] ^= 1];
    for damage in damages {
        let fixture = Fixture::new();
        add(&mut fixture.store(), 0..3);
        let pack = fixture.packs().remove(0);
        add(&mut fixture.store(), 3..5);
        let mut bytes = fs::read(&pack).unwrap();
        damage(&mut bytes);
        fs::write(&pack, bytes).unwrap();
        assert_eq!((count(&fixture.store(), 0..5), pack.exists()), (2, false));
    }
}

#[test]
fn unused_vectors_go_once_they_are_most() {
    let fixture = Fixture::new();
    let (mut store, live) = (fixture.store(), (0..10).map(key).collect());
    add(&mut store, 0..100);
    store.tidy(&live);
    assert_eq!(count(&fixture.store(), 0..100), 100);
    add(&mut store, 100..9000);
    store.tidy(&live);
    assert_eq!((count(&fixture.store(), 0..10), count(&fixture.store(), 10..9000)), (10, 0));
}

#[test]
fn writers_that_merge_at_once_lose_nothing_and_keep_packs_few() {
    let fixture = &Fixture::new();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                for number in writer * 50..(writer + 1) * 50 {
                    let mut store = fixture.store();
                    add(&mut store, number..number + 1);
                    store.tidy(&Default::default());
                }
            });
        }
    });
    fixture.store().tidy(&Default::default());
    assert_eq!(count(&fixture.store(), 0..200), 200);
    assert!(fixture.packs().len() <= 16);
}

#[test]
fn a_vector_of_another_width_is_never_compared() {
    let fixture = Fixture::new();
    add(&mut fixture.store(), 0..1);
    assert_eq!(fixture.store().cosine(key(0), &Vector::new(&[1.0; 3]).unwrap()), None);
    fixture.store().keep_width(3);
    assert!(!fixture.store().contains(key(0)));
}

#[test]
fn work_that_fails_half_way_keeps_what_was_done() {
    let server = Server::start(|request, before| match before {
        ..9 => meanings(request),
        _ => Reply::Whole(400, "", Vec::new()),
    });
    let (fixture, provider) = (Fixture::new(), provider(&server, "small"));
    let store = || fixture.cache.store(&provider, Kind::Code);
    let texts: Vec<_> = (0..600).map(|number| number.to_string()).collect();
    let embedder = Embedder::open(&provider, Pace::Bulk).unwrap();
    assert_fails(embedder.fill(&mut store(), &texts, |_| {}), "400");
    let store = store();
    assert_eq!((0..600).filter(|&number| store.contains(key(number))).count(), 256);
}
