//! A load generator that sends predictions continuously, keeps going after errors, and tracks which
//! were acknowledged.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{JoinHandle, sleep, spawn};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{
    Client, expect_string, merge_objects, simulate_cohort, to_json_samples, wait_until,
};

#[derive(Default)]
struct SharedState {
    replicas: Mutex<Vec<Client>>,
    acknowledged_ids: Mutex<BTreeSet<String>>,
    is_stopped: AtomicBool,
}

pub struct LoadGenerator {
    shared: Arc<SharedState>,
    threads: Vec<JoinHandle<()>>,
}

impl LoadGenerator {
    /// Starts four threads that send samples with unique ids to the model `gut`, round-robin over
    /// `replicas`.
    pub fn start(replicas: &[&Client]) -> Self {
        let shared = Arc::new(SharedState::default());
        let thread = |thread: usize| {
            let shared = shared.clone();
            let sample = to_json_samples(&simulate_cohort(1, 2)).remove(0);
            spawn(move || {
                for iteration in (0..).take_while(|_| !shared.is_stopped.load(SeqCst)) {
                    shared.send_prediction(
                        iteration,
                        merge_objects(
                            sample.clone(),
                            json!({"id": format!("{thread}-{iteration}")}),
                        ),
                    );
                    sleep(Duration::from_millis(10));
                }
            })
        };
        *shared.replicas.lock().unwrap() = replicas.iter().copied().cloned().collect();
        let load = Self { threads: (0..4).map(thread).collect(), shared };
        load.wait_for_predictions();
        load
    }

    pub fn add_replica(&self, replica: &Client) {
        self.shared.replicas.lock().unwrap().push(replica.clone());
    }

    /// Blocks until more than 20 further predictions have been acknowledged.
    pub fn wait_for_predictions(&self) {
        let count_acknowledged = || self.shared.acknowledged_ids.lock().unwrap().len();
        let initial_count = count_acknowledged();
        wait_until(|| (count_acknowledged() > initial_count + 20).then_some(()));
    }

    pub fn assert_all_recorded(mut self, service: &Client) {
        self.wait_for_predictions();
        self.shared.is_stopped.store(true, SeqCst);
        self.threads.drain(..).for_each(|thread| thread.join().unwrap());
        let records = service.get("/v1/prediction-records/export").expect_status(200);
        let recorded_ids = records
            .as_array()
            .unwrap()
            .iter()
            .map(|record| expect_string(&record["sample_id"]))
            .collect();
        let acknowledged_ids = self.shared.acknowledged_ids.lock().unwrap();
        assert_eq!(acknowledged_ids.difference(&recorded_ids).count(), 0);
        println!(
            "{} predictions acknowledged, {} recorded",
            acknowledged_ids.len(),
            recorded_ids.len()
        );
    }
}

impl Drop for LoadGenerator {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, SeqCst);
    }
}

impl SharedState {
    fn send_prediction(&self, iteration: usize, sample: Value) {
        let replicas = self.replicas.lock().unwrap().clone();
        let body = json!({"samples": [sample]}).to_string().into();
        let replica = &replicas[iteration % replicas.len()];
        match replica.try_send("POST", "/v1/models/gut/predictions", "application/json", body) {
            Ok(response) if response.status == 200 => {
                _ = self.acknowledged_ids.lock().unwrap().insert(expect_string(&sample["id"]))
            }
            Ok(response) => assert_eq!(response.status, 503, "{}", response.body),
            Err(_) => {}
        }
    }
}
