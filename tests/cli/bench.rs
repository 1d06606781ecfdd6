use crate::support::{Scratch, backends};

#[test]
fn every_path_is_timed_and_agrees_and_a_software_adapter_is_called_one() {
    let (scratch, backend) = (Scratch::new(), backends().last().unwrap());
    let options = format!("bench --size 96x64 --frames 80 --batch 7 --seconds 0.001 --threads 2 --backend {backend}");
    let results = scratch.json(&format!("{options} --json"));
    let paths = results["paths"].as_array().unwrap();
    assert!(results["agree"] == true && results["input"]["simulated"] == true && paths.len() >= 2 + backends().len());
    assert!(paths.iter().all(|path| path["detection"]["rounds"].as_u64() >= Some(3)));
    assert!(paths[3..].iter().all(|path| path["gpu"]["batch"] == 7 && path["gpu"]["on_device"].is_object()));
    let table = scratch.ok(&options);
    assert_eq!(table.contains("say nothing about a GPU"), paths.iter().any(|path| path["gpu"]["software"] == true));
    scratch.refuses("bench --size 20x20 --seconds 0.001 --adapter abacus", &["abacus"]);
}
