"""From a dog's track to postures, distance, occupancy and repetitive bouts. It gives no verdict."""
